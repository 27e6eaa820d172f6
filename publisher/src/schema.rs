//! The JSON Schema of `skill.toml`, for editors. It never refuses a manifest that lint accepts.

use aromba_catalog::commands::ROOT_COMMANDS;
use aromba_catalog::limits::{DESCRIPTION_CHARS, NAME_CHARS};
use aromba_catalog::manifest::{Kind, Manifest};
use aromba_catalog::name::RESERVED;
use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};

pub const FILE: &str = "skill.schema.json";

pub fn render() -> String {
    // Draft 7 is the newest that the TOML editors all read.
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(fit_to_toml));
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<Manifest>().to_value();
    for (pointer, rules) in value_rules() {
        let target = schema.pointer_mut(&pointer.replace('.', "/properties/")).and_then(Value::as_object_mut);
        target.expect("each rule names a key of the manifest").extend(rules.as_object().cloned().unwrap_or_default());
    }
    schema["title"] = aromba_catalog::manifest::FILE.into();
    schema["required"].as_array_mut().expect("some keys are required").retain(|key| key != "min_aromba");
    schema["allOf"] = Kind::ALL.map(kind_rules).into();
    format!("{schema:#}\n")
}

/// TOML has no null, and an unknown key is refused anywhere.
fn fit_to_toml(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get("type") {
        let first = types[0].clone();
        schema.insert("type".into(), first);
    }
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".into(), false.into());
    }
}

/// What the types leave to lint, as far as a schema can say it. A `.` steps into a key.
fn value_rules() -> Vec<(&'static str, Value)> {
    let name = json!({ "pattern": "^[a-z0-9]+(-[a-z0-9]+)*$", "maxLength": NAME_CHARS });
    let (address, digest) = (json!({ "pattern": "^https?://" }), json!({ "pattern": "^[0-9a-fA-F]{64}$" }));
    let (path, size, set) = (json!({ "pattern": "^/" }), json!({ "minimum": 0 }), json!({ "uniqueItems": true }));
    vec![
        (".name", name.clone()),
        (".name", json!({ "not": { "enum": RESERVED } })),
        (".description", json!({ "minLength": 1, "maxLength": DESCRIPTION_CHARS })),
        (".homepage", address.clone()),
        (".needs", set.clone()),
        (".tags", set.clone()),
        (".members", set),
        (".members/items", name),
        (".weight.disk_mb", size.clone()),
        (".weight.ram_mb", size),
        (".permissions.paths_read/items", path.clone()),
        (".permissions.paths_write/items", path),
        (".permissions.root_commands/items", json!({ "enum": ROOT_COMMANDS })),
        (".suggest.when/items", json!({ "pattern": "^(binary|port|container|path):" })),
        (".capability.binary", address.clone()),
        (".capability.model", address),
        (".capability.binary_amd64", digest.clone()),
        (".capability.binary_arm64", digest.clone()),
        (".capability.model_sha256", digest),
    ]
}

fn kind_rules(kind: Kind) -> Value {
    let required: &[&str] = match kind {
        Kind::Bundle => &["members"],
        Kind::Capability => &["min_aromba", "capability", "permissions"],
        Kind::Integration => &["min_aromba", "secrets"],
        Kind::Chores | Kind::Knowledge => &["min_aromba"],
    };
    let empty = json!({ "maxItems": 0 });
    let mut keys = json!({});
    if kind != Kind::Bundle {
        keys["members"] = empty.clone();
    }
    if kind != Kind::Capability {
        keys["capability"] = false.into();
    }
    if !kind.has_scripts() {
        keys["secrets"] = empty.clone();
        let network = json!({ "const": kind == Kind::Capability });
        keys["permissions"] = json!({ "properties": { "network": network }, "additionalProperties": empty });
    }
    json!({
        "if": { "properties": { "kind": { "const": kind } }, "required": ["kind"] },
        "then": { "required": required, "properties": keys },
    })
}
