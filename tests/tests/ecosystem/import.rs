//! `import` of Agent Skills and Kotoba playbooks, as people really write them.

use std::os::unix::fs::symlink;

use aromba_catalog::Listing;
use aromba_catalog::check::Skill;
use aromba_tests::{Ran, World, tree, write};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

pub const BODY: &str = "# Ferns\n\nWater them on Mondays.\n";

pub fn world_with(files: &[(&str, &str)]) -> World {
    let world = World::with_keys();
    files.iter().for_each(|(path, text)| write(world.path("foreign").join(path), text));
    world
}

pub fn import(world: &World) -> Ran {
    world.publish(&["import", "foreign", "--out", "skills", "--json"])
}

/// The imported skill, which must obey every rule.
pub fn listing(world: &World, name: &str) -> Listing {
    let folder = world.path("skills").join(name);
    let file = |path: std::path::PathBuf| (path.display().to_string(), std::fs::read(folder.join(path)).unwrap());
    Skill::accept(tree(&folder).into_keys().map(file).collect(), false).unwrap().listing().clone()
}

#[track_caller]
pub fn assert_noted(entry: &Value, group: &str, text: &str) {
    let notes = entry[group].as_array().unwrap();
    assert!(notes.iter().any(|note| note.as_str().unwrap().contains(text)), "no {text:?} in {group} of {entry:#}");
}

fn skill_md(frontmatter: &str) -> String {
    format!("---\n{frontmatter}\n---\n\n{BODY}")
}

/// Imports `ferns/SKILL.md`, and gives the world and the report's entry.
pub fn import_one(text: &str) -> (World, Value) {
    let world = world_with(&[("ferns/SKILL.md", text)]);
    let entry = import(&world).ok().json()["imported"][0].clone();
    (world, entry)
}

#[test]
fn a_valid_skill_is_imported_unchanged_then_published_installed_and_read() {
    let (world, entry) = import_one(&skill_md("name: ferns\ndescription: Fern care\nlicense: MIT"));
    assert_eq!((&entry["changed"], &entry["left_out"]), (&json!([]), &json!([])));
    assert_eq!(listing(&world, "ferns").manifest.license.as_deref(), Some("MIT"));
    world.release(&[]);
    world.init("catalog").ok();
    world.install("ferns");
    assert_eq!(world.verify(&["runbook", "ferns"]).ok().stdout, BODY);
}

#[test]
fn a_bom_crlf_and_stray_blank_lines_make_no_difference() {
    let clean = skill_md("name: ferns\ndescription: Fern care");
    let expected = tree(&import_one(&clean).0.path("skills"));
    for saved in [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\n\n{clean}\n\n"),
        clean.replace("---", "--- "),
    ] {
        assert_eq!(tree(&import_one(&saved).0.path("skills")), expected, "{saved:?}");
    }
}

#[test]
fn every_way_of_writing_a_description_is_read_and_what_changed_is_listed() {
    let rows = [
        ("description: |\n  Fern\n  care", "Fern care", Some(("changed", "lines were joined"))),
        ("description: >-\n  Fern\n  care", "Fern care", None),
        ("description: Fern\n  care", "Fern care", None),
        ("description: Use when: a fern wilts", "Use when: a fern wilts", Some(("changed", "not valid YAML"))),
        ("description: \"Fern\" care", "\"Fern\" care", Some(("changed", "not valid YAML"))),
        ("description: [To do]", "[To do]", None),
        ("description: Care for fern #2", "Care for fern", Some(("left_out", "`#2`"))),
        ("description: 蕨类植物 🌿", "蕨类植物 🌿", None),
        ("description:", "Water them on Mondays.", Some(("changed", "first paragraph"))),
        ("description: One\ndescription: Two", "One", Some(("left_out", "a second `description`"))),
    ];
    for (written, expected, note) in rows {
        let (world, entry) = import_one(&skill_md(&format!("name: ferns\n{written}")));
        assert_eq!(listing(&world, "ferns").manifest.description, expected);
        assert_eq!(world.read("skills/ferns/knowledge/ferns.md"), BODY);
        note.iter().for_each(|(group, text)| assert_noted(&entry, group, text));
    }
    let (world, entry) = import_one(&skill_md(&format!("description: {}", "蕨".repeat(1100))));
    assert_eq!(listing(&world, "ferns").manifest.description.chars().count(), 1024);
    assert_noted(&entry, "changed", "cut to 1024");
}

#[test]
fn flow_yaml_is_read_unknown_keys_are_listed_and_no_hint_becomes_a_permission() {
    let (world, entry) = import_one(&skill_md(
        "name: ferns\ndescription: Fern care\nallowed-tools: [Bash, WebFetch]\nnetwork: true\n\
         metadata: {version: \"2.1\", author: a gardener}",
    ));
    let manifest = listing(&world, "ferns").manifest;
    assert_eq!((manifest.version.to_string(), manifest.permissions), ("2.1.0".into(), Default::default()));
    for note in ["`allowed-tools` (Bash and WebFetch)", "`network`", "`metadata.author`"] {
        assert_noted(&entry, "left_out", note);
    }
}

#[test]
fn a_version_that_looks_like_a_number_keeps_its_digits() {
    for written in ["version: 1.10", "metadata:\n  version: 1.10"] {
        let (world, _) = import_one(&skill_md(written));
        assert_eq!(listing(&world, "ferns").manifest.version.to_string(), "1.10.0");
    }
}

#[test]
fn a_name_that_differs_from_its_folder_or_breaks_the_rules_is_settled_aloud() {
    let rows = [
        ("fern-care", "fern-care", "lay in `ferns`"),
        ("Fern Care_2", "fern-care-2", "`Fern Care_2` is now"),
        ("../../escape", "escape", "is now `escape`"),
        ("蕨", "ferns", "is now `ferns`"),
    ];
    for (stated, name, note) in rows {
        let (world, entry) = import_one(&skill_md(&format!("name: {stated}\ndescription: Fern care")));
        assert_eq!(listing(&world, name).name(), name);
        assert_noted(&entry, "changed", note);
    }
}

#[test]
fn without_frontmatter_the_folder_names_it_and_no_text_is_lost() {
    for text in [BODY.to_owned(), format!("---\n\n{BODY}\n---\n\nThat is all.\n")] {
        let (world, entry) = import_one(&text);
        assert_eq!(listing(&world, "ferns").manifest.description, "Water them on Mondays.");
        assert_eq!(world.read("skills/ferns/knowledge/ferns.md"), text);
        assert_noted(&entry, "changed", "no name");
    }
}

#[test]
fn a_script_element_in_the_text_is_kept_and_stays_text_on_the_site() {
    let markup = "<script>alert(1)</script>";
    let (world, _) = import_one(&format!("---\ndescription: {markup}\n---\n{markup}\n"));
    assert_eq!(world.read("skills/ferns/knowledge/ferns.md"), format!("{markup}\n"));
    world.release(&[]);
    assert!(!world.read("catalog/ferns/index.html").contains(markup));
}

#[test]
fn pages_keep_their_links_and_every_other_file_is_named() {
    let world = world_with(&[
        (
            "ferns/SKILL.md",
            "See [soil](references/soil.md#peat), `references/deep/Soil Mix.md` and [mix](<references/deep/Soil Mix.md>).\n",
        ),
        (
            "ferns/references/soil.md",
            "[Back](../SKILL.md), [mix](deep/Soil%20Mix.md), [web](https://example.org/soil.md)\n",
        ),
        ("ferns/references/deep/Soil Mix.md", "Half and half.\n"),
        ("ferns/soil.md", "Another page of that name.\n"),
        ("ferns/LICENSE", "The terms.\n"),
        ("ferns/scripts/water", "#!/bin/sh\n"),
        ("ferns/mist.py", "print()\n"),
        ("ferns/assets/fern.svg", "<svg/>"),
    ]);
    write(world.path("private.md"), "not for the catalog");
    symlink(world.path("private.md"), world.path("foreign/ferns/linked.md")).unwrap();
    let entry = import(&world).ok().json()["imported"][0].clone();

    assert_eq!(listing(&world, "ferns").runbooks, ["LICENSE", "deep-soil-mix", "ferns", "soil-2", "soil"]);
    assert!(world.read("skills/ferns/knowledge/ferns.md").starts_with("See [soil](soil.md#peat)"));
    assert_eq!(
        world.read("skills/ferns/knowledge/soil.md"),
        "[Back](ferns.md), [mix](deep-soil-mix.md), [web](https://example.org/soil.md)\n"
    );
    assert_eq!(entry["code_left_out"], json!(["mist.py", "scripts/water"]));
    assert_eq!(entry["left_out"], json!(["assets/fern.svg", "linked.md, a link"]));
    world.publish(&["import", "foreign/ferns/SKILL.md", "--out", "again"]).ok().says("code left out: scripts/water");
}

#[test]
fn kotoba_playbooks_are_read_in_all_their_forms() {
    let world = world_with(&[
        ("as-list.md", &skill_md("when_to_use: a fern wilts\nrequires_toolsets: [browser, files]")),
        ("as-string.md", &skill_md("requires_toolsets: browser")),
        ("bare.md", BODY),
        ("malformed.md", &skill_md("requires_toolsets: [browser")),
        ("nested.md", &skill_md("metadata:\n  hermes:\n    requires_toolsets: [browser]")),
    ]);
    let report = import(&world).ok().json();
    for (at, name) in ["as-list", "as-string", "bare", "malformed", "nested"].into_iter().enumerate() {
        let manifest = listing(&world, name).manifest;
        assert_eq!((&*manifest.description, manifest.permissions), ("Water them on Mondays.", Default::default()));
        if name != "bare" {
            assert_noted(&report["imported"][at], "left_out", "browser");
        }
    }
    assert!(world.read("skills/as-list/knowledge/as-list.md").starts_with("When to use: a fern wilts\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_the_frontmatter_what_is_imported_lints(
        blocks in prop::collection::vec("((name|description|version|license|metadata|  version): ?[-a-c蕨 :#'\"\\[\\]{}&*|>1.\t]{0,12}\n){0,5}", 40),
    ) {
        let world = world_with(&[]);
        for (at, block) in blocks.iter().enumerate() {
            write(world.path(format!("foreign/s{at}/SKILL.md")), format!("---\n{block}---\n{BODY}"));
        }
        let report = import(&world).json();
        prop_assert_eq!(&report["found"], blocks.len());
        for refused in report["refused"].as_array().unwrap() {
            prop_assert_eq!(&refused["error"]["code"], "name-collision", "{}", refused);
        }
        world.publish(&["lint", "skills"]).ok();
    }
}
