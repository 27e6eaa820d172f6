//! A tool's schema: the part of JSON Schema that we enforce, and no other.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::limits::TOOL_ARGUMENTS;
use crate::{Error, Result, is_default, name, params, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub schema: Schema,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Schema {
    #[serde(rename = "$schema", default, skip_serializing_if = "is_default")]
    pub dialect: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<String>,
    pub description: String,
    #[serde(rename = "type")]
    pub kind: ObjectKind,
    #[serde(default)]
    pub properties: BTreeMap<String, Property>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: Vec<String>,
    /// Always false: an argument that the schema does not name is refused.
    #[serde(default)]
    pub additional_properties: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ObjectKind {
    Object,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Property {
    #[serde(rename = "type")]
    pub kind: ScalarKind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Option<Value>,
    #[serde(rename = "enum", default, skip_serializing_if = "is_default")]
    pub choices: Option<Vec<Value>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_length: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_length: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pattern: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub minimum: Option<Number>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub maximum: Option<Number>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScalarKind {
    String,
    Integer,
    Number,
    Boolean,
}

impl Tool {
    pub fn script(&self) -> String {
        format!("tools/{}.sh", self.name)
    }

    /// Checks a call's arguments, and gives them as `T_NAME` variables.
    pub fn variables(&self, arguments: &Value) -> Result<Vec<(String, String)>> {
        let properties = &self.schema.properties;
        let refusal = |message: String| {
            let takes = if properties.is_empty() { "no arguments".into() } else { text::list(properties.keys()) };
            Error::new("bad-arguments", message, format!("{} takes {takes}", self.name))
        };
        let given = arguments.as_object().ok_or_else(|| refusal("the arguments are not a JSON object".into()))?;
        if let Some(unknown) = given.keys().find(|name| !properties.contains_key(*name)) {
            return Err(refusal(format!("`{unknown}` is not an argument of this tool")));
        }
        if let Some(missing) = self.schema.required.iter().find(|name| !given.contains_key(*name)) {
            return Err(refusal(format!("the argument `{missing}` is required")));
        }
        let mut variables = Vec::new();
        for (name, property) in properties {
            if let Some(value) = given.get(name).or(property.default.as_ref()) {
                let text = property.accept(value).map_err(|fault| refusal(format!("`{name}` {fault}")))?;
                variables.push((format!("T_{}", name.to_ascii_uppercase()), text));
            }
        }
        Ok(variables)
    }
}

impl Schema {
    /// What is wrong with a schema that parsed, each with the word to point at.
    pub(crate) fn faults(&self) -> Vec<(&str, String)> {
        let mut faults = Vec::new();
        if self.description.trim().is_empty() {
            faults.push(("description", "the description is empty".into()));
        }
        if self.additional_properties {
            faults.push(("additionalProperties", "a tool takes only the arguments that it names".into()));
        }
        if self.properties.len() > TOOL_ARGUMENTS {
            let count = self.properties.len();
            faults.push(("properties", format!("{count} arguments are past the limit of {TOOL_ARGUMENTS}")));
        }
        for name in self.required.iter().filter(|name| !self.properties.contains_key(*name)) {
            faults.push(("required", format!("`{name}` is required, but is no property")));
        }
        let mut variables = BTreeSet::new();
        for (name, property) in &self.properties {
            if !name::is_identifier(name) || !variables.insert(name.to_ascii_uppercase()) {
                faults.push((name, format!("`{name}` gives no variable name of its own: use letters, digits and `_`")));
            }
            if let Err(fault) = property.check() {
                faults.push((name, format!("`{name}`: {fault}")));
            }
        }
        faults
    }
}

impl Property {
    /// What is wrong with its keywords, if anything.
    pub fn check(&self) -> Result<(), String> {
        let bounds_text = self.min_length.or(self.max_length).is_some() || self.pattern.is_some();
        let bounds_number = self.minimum.is_some() || self.maximum.is_some();
        let is_number = matches!(self.kind, ScalarKind::Integer | ScalarKind::Number);
        if (bounds_text && self.kind != ScalarKind::String) || (bounds_number && !is_number) {
            return Err("has a keyword that does not apply to its type".into());
        }
        self.regex()?;
        for value in self.default.iter().chain(self.choices.iter().flatten()) {
            self.accept(value).map_err(|fault| format!("its own value {value} {fault}"))?;
        }
        Ok(())
    }

    fn regex(&self) -> Result<Option<regex_lite::Regex>, String> {
        let compiled = self.pattern.as_deref().map(regex_lite::Regex::new).transpose();
        compiled.map_err(|error| format!("has a pattern that does not compile: {error}"))
    }

    fn accept(&self, value: &Value) -> Result<String, String> {
        let text = match (self.kind, value) {
            (ScalarKind::String, Value::String(text)) => self.accept_text(text)?,
            (ScalarKind::Integer | ScalarKind::Number, Value::Number(number)) => self.accept_number(number)?,
            (ScalarKind::Boolean, Value::Bool(flag)) => flag.to_string(),
            (kind, _) => return Err(format!("must be of type {}", format!("{kind:?}").to_lowercase())),
        };
        match &self.choices {
            Some(choices) if !choices.contains(value) => Err(format!(
                "must be one of: {}",
                choices.iter().flat_map(params::items_of).collect::<Vec<_>>().join(", ")
            )),
            _ => Ok(text),
        }
    }

    fn accept_text(&self, text: &str) -> Result<String, String> {
        crate::limits::TOOL_ARGUMENT.check(text.len() as u64).map_err(|error| format!("is {error}"))?;
        let length = text.chars().count();
        if let Some(least) = self.min_length.filter(|least| length < *least) {
            Err(format!("must have at least {least} characters"))
        } else if let Some(most) = self.max_length.filter(|most| length > *most) {
            Err(format!("must have at most {most} characters"))
        } else if let Some(regex) = self.regex()?.filter(|regex| !regex.is_match(text)) {
            Err(format!("must match {regex}"))
        } else if text.contains('\0') {
            Err("has a NUL character, which no variable can hold".into())
        } else {
            Ok(text.into())
        }
    }

    fn accept_number(&self, number: &Number) -> Result<String, String> {
        let value = number.as_f64().unwrap_or_default();
        if self.kind == ScalarKind::Integer && value.fract() != 0.0 {
            Err("must be a whole number".into())
        } else if let Some(least) = self.minimum.as_ref().filter(|least| Some(value) < least.as_f64()) {
            Err(format!("must be at least {least}"))
        } else if let Some(most) = self.maximum.as_ref().filter(|most| Some(value) > most.as_f64()) {
            Err(format!("must be at most {most}"))
        } else {
            Ok(if number.is_f64() { value.to_string() } else { number.to_string() })
        }
    }
}
