//! Knowledge skills under `.well-known/`.

use std::fs;

use aromba_catalog::{Digest, package};
use aromba_tests::{Draft, WebHost, World, node, require, run, tree, write};
use serde_json::{Value, json};

use crate::clients::{npx_skills, skills_script};
use crate::export::ferns;

fn world() -> World {
    let world = World::with_keys();
    let unreviewed = Draft::knowledge("weeds", "weeds", "Weeds.\n").community();
    world.release(&[ferns(), Draft::knowledge("moss", "moss", "Moss.\n"), unreviewed, Draft::simple("chores")]);
    world
}

fn index(world: &World, layout: &str) -> Value {
    world.read_json(&format!("catalog/.well-known/{layout}/index.json"))
}

#[test]
fn the_index_has_the_digest_of_a_plain_archive_with_skill_md_at_its_top() {
    let world = world();
    let skills = index(&world, "agent-skills")["skills"].as_array().unwrap().clone();
    assert_eq!(Vec::from_iter(skills.iter().map(|one| &one["type"])), ["archive", "skill-md"]);
    let artifact = |entry: &Value| {
        fs::read(world.path("catalog/.well-known/agent-skills").join(entry["url"].as_str().unwrap())).unwrap()
    };
    skills.iter().for_each(|entry| assert_eq!(entry["digest"], format!("sha256:{}", Digest::of(&artifact(entry)))));
    // Our own reader refuses links, `./` and extension headers.
    let paths = Vec::from_iter(package::unpack(&artifact(&skills[0])).unwrap().into_keys());
    assert_eq!(paths, ["SKILL.md", "references/light.md", "references/soil.md"]);
    assert_eq!(index(&world, "skills")["skills"][0]["files"], json!(paths));
}

#[test]
fn npx_skills_installs_from_either_layout_below_a_sub_path() {
    require!(node(), skills_script());
    for (kept, dropped) in [("agent-skills", "skills"), ("skills", "agent-skills")] {
        let world = world();
        world.publish(&["export", "skills/ferns", "skills/moss", "--format", "agent-skills", "--out", "exported"]).ok();
        fs::remove_dir_all(world.path("catalog/.well-known").join(dropped)).unwrap();
        let host = WebHost::serve(world.root());
        let url = format!("{}/catalog/", host.url());
        run(npx_skills(&world).args(["add", &url, "--skill", "*", "--agent", "claude-code", "--copy", "--yes"])).ok();
        assert_eq!(tree(&world.path(".claude/skills")), tree(&world.path("exported")), "from {kept}");
    }
}

#[test]
fn a_revoked_skill_and_a_dropped_page_are_taken_away() {
    let world = world();
    write(world.path("catalog/.well-known/security.txt"), "The host's own.");
    write(world.path("skills/catalog.toml"), "[[revoked]]\nname = 'moss'\nversion = '1.0.0'\nreason = 'Wrong'\n");
    world.release(&[Draft::knowledge("ferns", "ferns", "One page now.\n").version("2.0.0")]);
    let left =
        Vec::from_iter(tree(&world.path("catalog/.well-known")).into_keys().map(|path| path.display().to_string()));
    let expected = [
        "agent-skills/ferns/SKILL.md",
        "agent-skills/index.json",
        "security.txt",
        "skills/ferns/SKILL.md",
        "skills/index.json",
    ];
    assert_eq!(left, expected);
    assert_eq!(index(&world, "agent-skills")["skills"].as_array().unwrap().len(), 1);
}

#[test]
fn check_notices_an_altered_page_and_a_host_that_dropped_dot_folders() {
    let world = world();
    let host = WebHost::serve(world.path("catalog"));
    let check = || world.publish(&["check", &host.url(), "--trust", &world.fingerprint(), "--json"]);
    check().ok();
    write(world.path("catalog/.well-known/skills/moss/SKILL.md"), "Other words.");
    check().refused("well-known-differs").says("moss/SKILL.md");
    fs::remove_dir_all(world.path("catalog/.well-known")).unwrap();
    check().refused("well-known-missing").says("include-hidden-files");
}
