//! A chore's parameters, and the values that an owner gives them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::grant::Grant;
use crate::places::{ReadPlace, read_place};
use crate::{Error, Result, is_default, text};

/// Values by parameter name, in the form that a chore sees. What is no list has one item.
pub type Values = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Param {
    #[serde(rename = "type")]
    pub kind: ParamKind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub list: bool,
    /// Without one, the parameter is required.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Option<serde_json::Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ParamKind {
    String,
    Integer,
    Boolean,
    Url,
    Path,
}

impl fmt::Display for ParamKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A header's `type`: a kind, or with `[]` after it, a list of that kind.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct WrittenType {
    pub kind: ParamKind,
    pub list: bool,
}

impl TryFrom<String> for WrittenType {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let item = written.strip_suffix("[]");
        let kind = serde_json::from_value(item.unwrap_or(&written).into()).map_err(|_| {
            format!(
                "`{written}` is not a type: write string, integer, boolean, url or path; for a list, such as path[]"
            )
        })?;
        Ok(Self { kind, list: item.is_some() })
    }
}

impl Param {
    /// The default, as the words that an owner would have typed.
    pub fn default_items(&self) -> Option<Vec<String>> {
        self.default.as_ref().map(items_of)
    }

    /// Checks typed items against the type, and paths against the grant. Gives them in their plain form.
    pub fn accept(&self, items: &[String], grant: &Grant) -> Result<Vec<String>, String> {
        if !self.list && items.len() != 1 {
            return Err(format!("takes one value, not {}", items.len()));
        }
        // `key=` empties a list.
        let given = items.iter().filter(|item| !(self.list && item.is_empty()));
        given.map(|item| self.accept_item(item, grant).map_err(|fault| format!("`{item}` {fault}"))).collect()
    }

    fn accept_item(&self, item: &str, grant: &Grant) -> Result<String, &'static str> {
        if item.contains(text::is_steering) {
            return Err("has a line break or another control character");
        }
        match self.kind {
            ParamKind::String => Ok(item.into()),
            ParamKind::Integer => item.parse::<i64>().map(|n| n.to_string()).map_err(|_| "is not a whole number"),
            ParamKind::Boolean => item.parse::<bool>().map(|b| b.to_string()).map_err(|_| "is not true or false"),
            ParamKind::Url => match item.split_once("://") {
                Some(("http" | "https" | "tcp", rest)) if text::is_address(rest) => Ok(item.into()),
                _ => Err("is not an http://, https:// or tcp:// address"),
            },
            ParamKind::Path if !item.starts_with('/') => Err("is not an absolute path"),
            ParamKind::Path if !grant.covers(item) => Err("lies outside the paths that this chore may use"),
            ParamKind::Path if read_place(item) == ReadPlace::Fenced => Err("is hidden from every chore"),
            ParamKind::Path => Ok(Path::new(item).components().collect::<std::path::PathBuf>().display().to_string()),
        }
    }
}

/// A scalar or a list of them, as words.
pub fn items_of(value: &serde_json::Value) -> Vec<String> {
    match value {
        serde_json::Value::Array(items) => items.iter().flat_map(items_of).collect(),
        serde_json::Value::String(text) => vec![text.clone()],
        scalar => vec![scalar.to_string()],
    }
}

/// Every parameter's value for a run of `chore` (as `skill/chore`): what the owner set, else the default.
pub fn resolve(chore: &str, params: &BTreeMap<String, Param>, set: &Values, grant: &Grant) -> Result<Values> {
    let value_of = |(name, param): (&String, &Param)| {
        let hint = format!("set it with `aromba-verify chore set {chore} {name}=VALUE`");
        let items = set.get(name).cloned().or_else(|| param.default_items()).ok_or_else(|| {
            let about = if param.about.is_empty() { String::new() } else { format!(" ({})", param.about) };
            Error::new("missing-param", format!("{chore} needs a value for `{name}`{about}"), &hint)
        })?;
        let refusal = |fault| Error::new("bad-param", format!("`{name}` of {chore}: {fault}"), &hint);
        Ok((name.clone(), param.accept(&items, grant).map_err(refusal)?))
    };
    params.iter().map(value_of).collect()
}

/// The `P_NAME` variables, one list item a line.
pub fn variables(values: &Values) -> impl Iterator<Item = (String, String)> {
    values.iter().map(|(name, items)| (format!("P_{}", name.to_ascii_uppercase()), items.join("\n")))
}
