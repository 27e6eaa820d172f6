//! `import` of whole folders: what is found, what is refused, and what is never replaced.

use std::os::unix::fs::symlink;

use aromba_tests::{tree, write};

use crate::import::{BODY, import, import_one, listing, world_with};

#[test]
fn a_skill_of_1104_files_is_imported_and_one_past_the_limit_is_refused() {
    let world = world_with(&[("ferns/SKILL.md", BODY)]);
    let add = |numbers: std::ops::Range<u32>| {
        numbers.for_each(|number| write(world.path(format!("foreign/ferns/references/{number}.md")), "A fern.\n"));
    };
    add(1..1104);
    import(&world).ok();
    assert_eq!(listing(&world, "ferns").runbooks.len(), 1104);
    add(1104..2001);
    assert_eq!(import(&world).exits(1).json()["refused"][0]["error"]["code"], "too-many-files");
}

#[test]
fn all_that_is_found_is_imported_or_refused_with_its_cause() {
    let world = world_with(&[
        (".agents/skills/ferns/SKILL.md", BODY),
        (".claude/skills/ferns/SKILL.md", "Another text.\n"),
        ("moss/skill.md", BODY),
        ("moss/inner/SKILL.md", BODY),
        ("empty/SKILL.md", "---\nname: empty\n---\n"),
        ("pkg/SKILL.md", BODY),
        ("蕨/SKILL.md", BODY),
        ("README.md", "About these skills.\n"),
        ("web/manifest.json", "{\"name\": \"A web app\"}"),
    ]);
    write(world.path("foreign/latin/SKILL.md"), b"caf\xe9");
    std::fs::create_dir(world.path("foreign/linked")).unwrap();
    symlink(world.path("pin"), world.path("foreign/linked/SKILL.md")).unwrap();
    let report = import(&world).refused("some-refused").json();

    let column = |group: &str, pointer| {
        Vec::from_iter(report[group].as_array().unwrap().iter().map(|one| one.pointer(pointer).unwrap().clone()))
    };
    assert_eq!(report["found"], 9);
    assert_eq!(column("imported", "/name"), ["ferns", "inner", "moss"]);
    assert_eq!(
        column("refused", "/error/code"),
        ["name-collision", "empty-skill", "not-utf8", "not-a-file", "reserved-name", "bad-name"]
    );
    assert!(report["refused"][0]["error"]["message"].as_str().unwrap().contains(".agents/skills/ferns"));
    assert_eq!(column("passed_over", "/from"), ["foreign/README.md"]);
    assert_eq!(tree(&world.path("skills")).len(), 6);
}

#[test]
fn a_second_import_is_harmless_and_never_replaces_an_edited_skill() {
    let (world, _) = import_one(BODY);
    import(&world).ok();
    write(world.path("skills/ferns/knowledge/ferns.md"), "Edited.\n");
    let before = tree(&world.path("skills"));
    assert_eq!(import(&world).exits(1).json()["refused"][0]["error"]["code"], "output-exists");
    assert_eq!(tree(&world.path("skills")), before);
}

#[test]
fn a_folder_with_no_skill_is_refused() {
    let world = world_with(&[("notes.txt", "Nothing here.")]);
    import(&world).refused("no-skills");
    assert!(tree(&world.path("skills")).is_empty());
}
