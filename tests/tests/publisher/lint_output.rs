//! What `lint` prints. To take new output as the truth, set `UPDATE_SNAPSHOTS` and review the difference.

use aromba_tests::{Draft, World, binary, expect_file, run, write};

use crate::{Maintainer, released, rules};

#[track_caller]
fn matches_snapshot(name: &str, output: &str) {
    expect_file(&format!("tests/tests/publisher/snapshots/{name}"), output);
}

fn faulty() -> World {
    let world = World::with_keys();
    let web = Draft::new("web")
        .version("1.0")
        .permissions("paths_read = ['/etc/网站', '/etc/shadow']\nnetwrok = true")
        .chore("config", "green", "schedule = 'daily'\nasks = ['nginx -t']", "ask nginx -t")
        .file("notes, 100%.txt", "");
    world.add(&web);
    world.add(&Draft::bundle("stack", &["web", "wob"]));
    write(world.path("skills/catalog.toml"), "title = 'Ours'\nvalid_day = 7\n");
    world
}

#[test]
fn every_problem_is_shown_at_once_with_its_place_and_fix() {
    let ran = faulty().publish(&["lint"]).exits(1);
    matches_snapshot("lint.txt", &format!("{}{}", ran.stdout, ran.stderr));
}

#[test]
fn github_gets_an_annotation_for_each() {
    matches_snapshot("lint-github.txt", &faulty().publish(&["lint", "--format", "github"]).exits(1).stdout);
}

#[test]
fn programs_get_one_json_document() {
    let world = faulty();
    let ran = world.publish(&["lint", "--format", "json"]).refused("lint-failed");
    matches_snapshot("lint.json", &format!("{:#}\n", ran.json()));
    assert_eq!(ran.stderr, "");
    assert_eq!(world.declines_to_build(&["--first-release"], "lint-failed").stdout, ran.stdout);
}

#[test]
fn no_control_character_is_printed_raw() {
    let world = World::with_keys();
    let hostile = Draft::simple("bad")
        .permissions("asks = ['x \u{202e} \u{9b}2J']\n\"\\u001b]0;title\\u0007\\n::error::forged\" = 1")
        .file("chores/esc.sh", "#!/bin/sh\n# /// chore\n# summary = \u{1b}[2J\n# ///\n")
        .file("\u{1b}[31m\n::error::forged", "");
    world.add(&hostile);
    for format in ["human", "github", "json"] {
        let ran = world.publish(&["lint", "--format", format]).exits(1).says("forged").never_says("\n::error::forged");
        let raw =
            ran.stdout.chars().chain(ran.stderr.chars()).find(|c| *c != '\n' && aromba_catalog::text::is_steering(*c));
        assert_eq!(raw, None, "{ran}");
    }
}

#[test]
fn a_problem_at_the_very_end_of_a_file_or_in_an_empty_one_is_shown() {
    let world = World::with_keys();
    for manifest in ["", "name = ", "name = 'é", "[", "name = \"\"\"a\nb\n", "name = 1\n\n\n="] {
        world.add(&Draft::simple("cut").file("skill.toml", manifest));
        world.publish(&["lint"]).exits(1).says("skills/cut/skill.toml").says("help:");
    }
}

#[test]
fn against_a_catalog_it_tells_what_servers_would_be_asked() {
    let world = released(&[Draft::simple("web"), Draft::simple("same")]);
    world.add(&Draft::simple("web").version("1.1.0").permissions("network = true\nhosts = ['example.org']"));
    world.add(&Draft::simple("new").permissions("paths_read = ['/srv']"));
    let ran = world.publish(&["lint", "--against", "catalog"]).ok();
    matches_snapshot("lint-against.txt", &format!("{}{}", ran.stdout, ran.stderr));

    let ran = world.publish(&["lint", "--against", "catalog", "--json", "--trust", &world.fingerprint()]).ok();
    assert_eq!(rules(&ran, "warning"), ["permissions-widened"]);
    assert_eq!(ran.json()["differences"][1]["needs_pin"], true);

    let mut lint = world.command(binary("aromba-publish"));
    lint.args(["lint", "--against", "catalog", "--format", "github"]).env("GITHUB_STEP_SUMMARY", "summary.md");
    run(&mut lint).ok().says("::warning file=skills/web/skill.toml");
    matches_snapshot("summary.md", &world.read("summary.md"));
}

#[test]
fn against_a_catalog_it_finds_a_changed_version_and_another_fingerprint() {
    let world = released(&[Draft::simple("web")]);
    world.add(&Draft::simple("web").file("README.md", "More"));
    let ran = world.declines(&["lint", "skills/web", "--against", "catalog"], "lint-failed").says("in README.md");
    assert_eq!(rules(&ran, "error"), ["version-changed"]);
    world.declines(&["lint", "--against", "catalog", "--trust", &"0".repeat(64)], "wrong-fingerprint");
}
