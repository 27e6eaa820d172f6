//! `import` of an OpenMotoko manifest.

use aromba_tests::{tree, write};
use serde_json::{Value, json};

use crate::import::{assert_noted, import, listing, world_with};

fn manifest(properties: Value, required: Value) -> String {
    let schema = json!({ "type": "object", "properties": properties, "required": required });
    json!({
        "id": "tides", "name": "Tides", "version": "1.2.0", "description": "Tide tables", "author": "a sailor",
        "capabilities": {
            "network": true, "filesystem": { "enabled": true, "paths": ["~/charts\n[x]"] }, "shell": true, "env": ["TIDE_KEY"],
        },
        "tools": [{ "name": "next_tide", "description": "The next tide", "inputSchema": schema }],
    })
    .to_string()
}

#[test]
fn it_grants_nothing_and_lints_once_the_named_scripts_are_written() {
    let manifest = manifest(json!({ "port": { "type": "string" } }), json!(["port"]));
    let world = world_with(&[("tides/manifest.json", &manifest), ("tides/index.ts", "export {}")]);
    let entry = import(&world).ok().json()["imported"][0].clone();
    assert_eq!((&entry["to_write"], &entry["code_left_out"]), (&json!(["tools/next_tide.sh"]), &json!(["index.ts"])));
    for note in ["capabilities.network", "capabilities.filesystem", "capabilities.shell", "`author`"] {
        assert_noted(&entry, "left_out", note);
    }
    world.publish(&["lint", "skills"]).exits(1).says("add tools/next_tide.sh");

    write(world.path("skills/tides/tools/next_tide.sh"), "#!/bin/sh\necho \"High at $T_PORT\"\n");
    let listing = listing(&world, "tides");
    assert_eq!(listing.manifest.permissions, Default::default());
    assert_eq!(listing.manifest.secrets[0].name, "TIDE_KEY");
    assert_eq!(listing.tools[0].schema.required, ["port"]);
}

#[test]
fn a_schema_is_narrowed_to_what_is_enforced_and_each_loss_is_listed() {
    let mut properties = json!({
        "port-name": { "type": ["string", "null"], "format": "hostname", "maxLength": 20, "pattern": "(?=a)" },
        "days": { "type": "array", "items": { "type": "string" } },
        "zone": { "type": "integer", "minimum": 0 },
    });
    (1..=7).for_each(|number| properties[format!("x{number}")] = json!({ "type": "boolean" }));
    let world = world_with(&[("manifest.json", &manifest(properties, json!(["zone", "port-name"])))]);
    let entry = import(&world).ok().json()["imported"][0].clone();

    let schema: Value = world.read_json("skills/tides/tools/next_tide.json");
    assert_eq!(schema["properties"]["port_name"], json!({ "type": "string", "maxLength": 20 }));
    assert_eq!(schema["required"], json!(["port_name", "zone"]));
    assert_noted(&entry, "changed", "`days` of `next_tide` had the type \"array\"");
    for note in ["`format`", "`pattern`", "`items`", "`x6` of `next_tide`, past the limit", "`x7`"] {
        assert_noted(&entry, "left_out", note);
    }
}

#[test]
fn a_manifest_that_is_cut_off_is_refused_with_its_place() {
    let world = world_with(&[("tides/manifest.json", "{\"id\": \"tides\",\n\"tools\": [")]);
    let ran = import(&world).exits(1).says("line 2");
    assert_eq!(ran.json()["refused"][0]["error"]["code"], "bad-foreign-manifest");
    assert!(tree(&world.path("skills")).is_empty());
}
