//! The skills that hold no script.

use std::fs;

use aromba_tests::{World, project};

#[test]
fn each_runbook_installs_without_a_pin_and_the_card_only_names_it() {
    let names = ["nextjs", "design-app", "design-website", "design-document"];
    let world = World::official(&[]);
    for name in names {
        world.verify(&["install", name, "--yes"]).ok();
        let page = fs::read_to_string(project().join(format!("skills/{name}/knowledge/{name}.md"))).unwrap();
        world.verify(&["runbook", name]).ok().says(page.trim());
        world.verify(&["card"]).ok().says(name).never_says(page.lines().nth(2).unwrap());
    }
}

#[test]
fn a_bundle_installs_its_members_and_names_the_one_that_needs_the_pin() {
    let server = server!();
    server.verify(&["install", "stack-nextjs", "--yes"]).says("http");
    let installed = server.sh("ls /opt/aromba/skills | xargs").ok().stdout;
    assert_eq!(installed, "git nextjs nginx node postgres\n");
}

#[test]
fn voice_is_published_only_once_it_is_pinned() {
    let is_pinned = fs::read_to_string(project().join("skills/voice/skill.toml")).unwrap().contains("model_sha256 =");
    let world = World::with_keys();
    let built = world.build_from(project().join("skills").to_str().unwrap(), &[]).ok();
    assert_eq!(world.path("catalog/voice").exists(), is_pinned);
    assert_eq!(built.stderr.contains("lacks a digest"), !is_pinned, "{built}");
}

/// A container has no kernel log, so the two messages come under its tag.
#[test]
fn the_nextjs_runbook_finds_both_kinds_of_kill_for_memory() {
    let server = server!();
    let page = fs::read_to_string(project().join("skills/nextjs/knowledge/nextjs.md")).unwrap();
    let search = page.split_once("; journalctl -k ").unwrap().1.split('`').next().unwrap();
    let messages = ["Out of memory: Killed process 1", "Memory cgroup out of memory: Killed process 2"];
    messages.iter().for_each(|message| drop(server.sh(&format!("logger -t kernel '{message}'")).ok()));
    server.sh(&format!("journalctl --sync; journalctl -t kernel {search}")).ok().says(messages[0]).says(messages[1]);
}
