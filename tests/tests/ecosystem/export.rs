//! `export`, judged by the reference validator and by our own `import`.

use aromba_tests::{Draft, Ran, World, project, require, run, tree, write};
use serde_json::json;

use crate::clients::python_program;

/// A description that trips one reader of frontmatter or another.
const AWKWARD: &str = "Ferns: \"care\" --- # ----- [1] \\ 蕨 🌿\nand\tmore";

pub fn ferns() -> Draft {
    Draft::knowledge("ferns", "ferns", "# Ferns\n\nSee [soil](soil.md).\n")
        .key("description", &json!(AWKWARD).to_string())
        .key("license", "'MIT'")
        .key("tags", "['plants']")
        .version("1.10.0")
        .file("knowledge/soil.md", "[Back](ferns.md)\n")
        .file("knowledge/light.md", "<b>Shade.</b>\n")
}

fn world() -> World {
    let world = World::with_keys();
    let no_main_page = Draft::knowledge("moss", "dry", "Dry.\n").file("knowledge/wet.md", "\u{feff}Wet.\r\n");
    let own_frontmatter = Draft::knowledge("123", "only", "---\ntitle: x\n---\nText.\n").key("description", "'true'");
    [ferns(), no_main_page, own_frontmatter, Draft::simple("chores")].iter().for_each(|draft| world.add(draft));
    world
}

fn export(world: &World, skills: &str, format: &str) -> Ran {
    world.publish(&["export", skills, "--format", format, "--out", "exported", "--json"])
}

#[test]
fn the_reference_validator_accepts_every_export_and_reads_the_same_description() {
    require!(python_program("agentskills"));
    let world = world();
    let agentskills = |args: [&str; 2]| run(world.command(python_program("agentskills")).args(args)).ok();
    for skills in ["skills", project().join("skills").to_str().unwrap()] {
        for entry in export(&world, skills, "agent-skills").ok().json()["exported"].as_array().unwrap() {
            agentskills(["validate", entry["to"].as_str().unwrap()]);
        }
    }
    assert!(world.path("exported/nextjs/SKILL.md").exists());
    assert_eq!(agentskills(["read-properties", "exported/ferns"]).json()["description"], AWKWARD);
}

#[test]
fn every_page_can_be_reached_from_skill_md_and_what_is_left_out_is_listed() {
    let world = world();
    let report = export(&world, "skills", "agent-skills").ok().says("`tags`").json();
    assert_eq!(report["passed_over"], json!([{ "from": "skills/chores", "reason": "its kind is chores" }]));
    let main = world.read("exported/ferns/SKILL.md");
    assert!(
        main.ends_with("See [soil](references/soil.md).\n\n## Pages\n\n- [light](references/light.md)\n"),
        "{main}"
    );
    assert_eq!(world.read("exported/ferns/references/soil.md"), "[Back](../SKILL.md)\n");
    assert!(world.read("exported/moss/SKILL.md").contains("(references/wet.md)"));
    assert_eq!(world.read("exported/moss/references/wet.md"), "Wet.\n");
}

#[test]
fn both_formats_come_back_through_import() {
    for format in ["agent-skills", "kotoba"] {
        let world = world();
        export(&world, "skills", format).ok();
        assert_eq!(world.publish(&["import", "exported", "--out", "back", "--json"]).ok().json()["found"], 3);
        let manifest = world.read("back/ferns/skill.toml");
        assert!(manifest.contains("version = \"1.10.0\"") && manifest.contains("license = \"MIT\""), "{manifest}");
        let text = world.read("back/ferns/knowledge/ferns.md");
        assert!(text.starts_with("# Ferns\n\nSee [soil](soil.md).\n"), "{text}");
        assert_eq!(text.contains("Shade."), format == "kotoba");
        assert_eq!(world.read("back/123/knowledge/123.md"), "---\ntitle: x\n---\nText.\n");
    }
}

#[test]
fn nothing_is_exported_over_other_files_or_from_a_skill_that_is_no_knowledge() {
    let world = world();
    write(world.path("exported/ferns.md"), "Mine.\n");
    let before = tree(&world.path("exported"));
    export(&world, "skills/ferns", "kotoba").refused("some-refused").says("output-exists");
    export(&world, "skills/chores", "kotoba").refused("no-knowledge");
    assert_eq!(tree(&world.path("exported")), before);
}
