//! `skill.schema.json`, judged by a validator that we did not write.

use std::fs;

use aromba_tests::{Draft, World, project, require, run};

use crate::clients::python_program;

/// Prints whether each manifest fits the schema.
const VALIDATE: &str = r#"
import json, sys, tomllib
from jsonschema import Draft7Validator
schema = json.load(open("catalog/skill.schema.json"))
Draft7Validator.check_schema(schema)
print(json.dumps([Draft7Validator(schema).is_valid(tomllib.load(open(path, "rb"))) for path in sys.argv[1:]]))
"#;

#[test]
fn the_published_schema_agrees_with_lint() {
    require!(python_program("python"));
    let world = World::with_keys();
    world.release(&[Draft::simple("first")]);
    let (chores, knowledge) = (Draft::simple, |name| Draft::knowledge(name, "page", "Text."));
    let bare_bundle = "name = 'bare'\nkind = 'bundle'\nversion = '1.0.0'\ndescription = 'x'\nmembers = ['first']";
    let good = [
        chores("plain").key("description", &format!("'{}'", "蕨".repeat(1024))).version("1.0.0-rc.1+b2"),
        knowledge("empty-lists").permissions("network = false\nhosts = []\npaths_read = []"),
        Draft::new("bare").file("skill.toml", bare_bundle),
    ];
    let bad = [
        chores("top-key").key("colour", "1"),
        chores("weight-key").table("weight", "disk_mb = 1\ncpu = 1"),
        chores("permission-key").permissions("netwrok = true"),
        chores("suggest-key").table("suggest", "wen = []"),
        chores("secret-key").key("secrets", "[{ name = 'a', about = 'b', value = 'c' }]"),
        chores("Bad_Name"),
        chores("pkg"),
        chores("kind").key("kind", "'chore'"),
        chores("version").version("1.0"),
        chores("long").key("description", &format!("'{}'", "a".repeat(1025))),
        chores("root-command").permissions("root_commands = ['/usr/bin/pg_dump']"),
        chores("relative").permissions("paths_read = ['etc']"),
        chores("evidence").table("suggest", "when = ['nginx']"),
        chores("members").key("members", "['first']"),
        chores("no-secret").key("kind", "'integration'"),
        knowledge("network").permissions("network = true"),
        knowledge("reads").permissions("paths_read = ['/srv']"),
        Draft::new("no-minimum").file(
            "skill.toml",
            bare_bundle.replace("bare", "no-minimum").replace("bundle", "chores").replace("members", "tags"),
        ),
    ];
    good.iter().chain(&bad).for_each(|draft| world.add(draft));
    let official = fs::read_dir(project().join("skills")).unwrap().map(|entry| (entry.unwrap().path(), true));
    let made = good.iter().map(|draft| (draft, true)).chain(bad.iter().map(|draft| (draft, false)));
    let made = made.map(|(draft, is_good)| (world.path("skills").join(&draft.name), is_good));
    let cases = made.chain(official).map(|(folder, is_good)| (folder.join("skill.toml"), is_good));
    let cases = Vec::from_iter(cases.filter(|(manifest, _)| manifest.exists()));

    let mut validator = world.command(python_program("python"));
    let fits = run(validator.args(["-c", VALIDATE]).args(cases.iter().map(|(manifest, _)| manifest))).ok().json();
    for (at, (manifest, is_good)) in cases.iter().enumerate() {
        let lints = world.publish(&["lint", manifest.to_str().unwrap()]).code == Some(0);
        assert_eq!((fits[at] == true, lints), (*is_good, *is_good), "{}", manifest.display());
    }
}
