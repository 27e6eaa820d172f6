//! Narrows any JSON Schema to the flat object of scalars that a tool takes.

use aromba_catalog::limits::TOOL_ARGUMENTS;
use aromba_catalog::name;
use aromba_catalog::tool::Property;
use serde_json::{Map, Value, json};

use crate::formats::notes::Notes;

pub fn narrow(tool: &str, description: String, mut schema: Map<String, Value>, notes: &mut Notes) -> Value {
    let was_required = schema.remove("required").unwrap_or_default();
    let is_required = |name: &str| was_required.as_array().is_some_and(|names| names.iter().any(|one| one == name));
    let mut arguments = Vec::from_iter(schema.get("properties").and_then(Value::as_object).into_iter().flatten());
    arguments.sort_by_key(|(name, _)| !is_required(name));

    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (old, property) in arguments {
        let new = old.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let argument = format!("the argument `{old}` of `{tool}`");
        if !name::is_identifier(&new) || properties.keys().any(|taken: &String| taken.eq_ignore_ascii_case(&new)) {
            notes.left_out.push(format!("{argument}, which gives no variable name of its own"));
        } else if properties.len() == TOOL_ARGUMENTS {
            notes.left_out.push(format!("{argument}, past the limit of {TOOL_ARGUMENTS}"));
        } else {
            if new != *old {
                notes.changed.push(format!("{argument} is now `{new}`"));
            }
            required.extend(is_required(old).then(|| new.clone()));
            properties.insert(new, scalar(&argument, property, notes));
        }
    }
    let unenforced = schema.keys().filter(|key| !matches!(key.as_str(), "type" | "properties" | "$schema"));
    notes.left_out.extend(unenforced.map(|key| format!("the keyword `{key}` of `{tool}`")));
    json!({ "description": description, "type": "object", "properties": properties, "required": required })
}

/// Keeps each keyword that a tool's schema may have, by the rules that lint applies.
fn scalar(argument: &str, property: &Value, notes: &mut Notes) -> Value {
    let is_allowed =
        |schema: &Value| serde_json::from_value::<Property>(schema.clone()).is_ok_and(|one| one.check().is_ok());
    let stated = &property["type"];
    let types = stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice);
    let mut kept =
        types.iter().map(|kind| json!({ "type": kind })).find(is_allowed).unwrap_or(json!({ "type": "string" }));
    if kept["type"] != *stated {
        notes.changed.push(format!("{argument} had the type {stated}, and now has {}", kept["type"]));
    }
    for (keyword, value) in property.as_object().into_iter().flatten().filter(|(keyword, _)| *keyword != "type") {
        let mut wider = kept.clone();
        wider[keyword] = value.clone();
        if is_allowed(&wider) {
            kept = wider;
        } else {
            notes.left_out.push(format!("the keyword `{keyword}` of {argument}"));
        }
    }
    kept
}
