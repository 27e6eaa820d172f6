//! Versions, disabling, removing and repairing.

use std::fs;
use std::os::unix::fs::symlink;

use aromba_tests::{Draft, World, tree, write};

use crate::{installed, publish};

#[test]
fn an_older_version_is_installed_only_by_name() {
    let world = World::published(&[Draft::simple("tool")]);
    publish(&world, &[Draft::simple("tool").version("2.0.0")]);
    world.refuses(&["install", "tool@3.0.0", "--yes"], "unknown-version").says("2.0.0 and 1.0.0");
    world.verify(&["install", "tool", "--yes"]).ok();
    assert_eq!(installed(&world), ["tool 2.0.0"]);
    world.verify(&["install", "tool@1.0.0", "--yes"]).ok();
    assert_eq!(installed(&world), ["tool 1.0.0"]);
    world.verify(&["show", "tool@1.0.0"]).ok().says("This version is installed");
}

#[test]
fn installing_or_updating_again_changes_nothing() {
    let world = World::installed(&[Draft::simple("tool")]);
    let before = world.server_state();
    for command in [&["install", "tool"][..], &["update"], &["install", "--repair", "tool"], &["enable", "tool"]] {
        assert_eq!(world.verify(&[command, &["--json"]].concat()).ok().json()["changed"], false);
    }
    assert_eq!(world.server_state(), before);
}

#[test]
fn a_skill_that_cannot_be_updated_holds_no_other_back() {
    let world = World::installed(&[Draft::simple("ahead"), Draft::simple("plain")]);
    let ahead = Draft::simple("ahead").version("2.0.0").key("min_aromba", "'9.0.0'");
    publish(&world, &[ahead, Draft::simple("plain").version("2.0.0")]);
    world.verify(&["update", "--yes", "--json"]).refused("aromba-too-old");
    assert_eq!(installed(&world), ["ahead 1.0.0", "plain 2.0.0"]);
}

#[test]
fn a_host_products_version_counts_and_one_that_does_not_parse_says_so() {
    let world = World::published(&[Draft::simple("ahead").key("min_aromba", "'9.0.0'")]);
    world.refuses(&["install", "ahead", "--yes", "--aromba-version", "8.9.9"], "aromba-too-old").says("9.0.0");
    world.verify(&["install", "ahead", "--yes", "--aromba-version", "dev"]).ok().says("`min_aromba` is not checked");
}

#[test]
fn a_missing_program_is_refused_by_name_and_one_choice_is_enough() {
    let needing = |name, needs| Draft::simple(name).key("needs", needs);
    let world = World::published(&[needing("met", "['no-such|sh']"), needing("unmet", "['sh', 'no-such|nor-this']")]);
    world.refuses(&["install", "unmet", "--yes"], "needs-missing").says("no-such or nor-this");
    world.verify(&["install", "met", "--yes"]).ok();
}

#[test]
fn the_budget_counts_what_is_installed_and_what_comes_along() {
    let weighing = |name, mb| Draft::simple(name).table("weight", &format!("disk_mb = {mb}"));
    let world = World::published(&[weighing("one", 600), weighing("two", 600)]);
    world.refuses(&["install", "one", "two", "--yes"], "over-budget");
    world.install("one");
    world.refuses(&["install", "two", "--yes"], "over-budget").says("424 MB");
    world.verify(&["config", "skills_budget_mb", "1200"]).ok();
    world.install("two");
    world.verify(&["list"]).ok().says("2 skills, 1200 MB of the budget of 1200 MB");
}

#[test]
fn a_disabled_skill_runs_nothing_and_shows_nothing_even_after_an_update() {
    let notes = Draft::knowledge("notes", "ports", "# Ports\n");
    let world = World::installed(&[Draft::simple("tool"), notes.clone()]);
    world.verify(&["card"]).ok().says("runbook notes (ports)").never_says("# Ports");
    world.verify(&["disable", "tool"]).ok();
    world.verify(&["disable", "notes"]).ok();
    publish(&world, &[notes.version("1.0.1")]);
    world.verify(&["update", "--yes"]).ok();

    world.refuses(&["run", "tool/hello", "--once"], "disabled");
    world.refuses(&["runbook", "notes"], "disabled");
    world.verify(&["card"]).ok().never_says("notes");
    world.verify(&["enable", "notes"]).ok();
    assert_eq!(world.verify(&["runbook", "notes/ports"]).ok().stdout, "# Ports\n");
    world.refuses(&["runbook", "notes/../../pin"], "unknown-runbook");
}

#[test]
fn remove_takes_code_and_secrets_and_leaves_the_rest_until_purge() {
    let draft = Draft::new("tool").key("secrets", "[{ name = 'token', about = 'A token' }]");
    let world = World::installed(&[draft.chore("keep", "green", "", r#"echo kept > "$AROMBA_STATE/note""#)]);
    write(world.path("prefix/opt/aromba/mine/own.sh"), "mine");
    world.verify(&["secret", "set", "tool", "token", "--from-file", "pin"]).ok();
    world.verify(&["chore", "on", "tool"]).ok();
    world.verify(&["run", "tool/keep"]).ok();
    let left =
        || Vec::from_iter(world.server_state().into_keys().filter(|path| path.to_str().unwrap().contains("tool")));

    world.refuses(&["remove", "tool"], "needs-consent").exits(3);
    world.attend(&["remove", "tool"]).answer("[y/N]", "y").finish().ok();
    let is_kept =
        |path: &std::path::PathBuf| ["state", "receipts"].iter().any(|kept| path.iter().any(|part| part == *kept));
    assert!(left().iter().all(is_kept) && left().iter().any(|path| path.ends_with("note")), "{:?}", left());

    world.verify(&["remove", "tool", "--purge", "--yes"]).ok();
    assert_eq!(left(), [] as [std::path::PathBuf; 0]);
    assert_eq!(world.read("prefix/opt/aromba/mine/own.sh"), "mine");
    world.install("tool");
    world.refuses(&["run", "tool/keep"], "chore-off");
}

#[test]
fn a_name_that_is_a_path_removes_nothing() {
    let world = World::installed(&[Draft::simple("tool")]);
    for name in ["..", "../records/tool", "", "tol"] {
        world.refuses(&["remove", name, "--purge", "--yes"], "not-installed");
    }
}

#[test]
fn verify_names_each_difference_and_repair_restores_the_package() {
    let world = World::installed(&[Draft::simple("tool").file("README.md", "Read me").file("lib/a.sh", "true\n")]);
    let folder = world.path("prefix/opt/aromba/skills/tool");
    let whole = tree(&folder);
    fs::remove_file(folder.join("README.md")).unwrap();
    write(folder.join("chores/extra.sh"), "");
    fs::rename(folder.join("lib/a.sh"), world.path("a.sh")).unwrap();
    symlink(world.path("a.sh"), folder.join("lib/a.sh")).unwrap();

    let ran = world.verify(&["verify"]).exits(1).says("README.md is missing").says("a.sh has changed");
    ran.says("extra.sh is not part of the package").says("install --repair tool");
    world.refuses(&["verify", "tool"], "file-changed");
    world.verify(&["install", "--repair", "tool"]).ok().says("Repaired");
    assert_eq!(tree(&folder), whole);

    fs::remove_dir_all(&folder).unwrap();
    world.verify(&["install", "--repair"]).ok();
    world.verify(&["verify"]).ok();
}

#[test]
fn a_damaged_or_newer_record_is_named_and_can_be_removed() {
    let world = World::installed(&[Draft::simple("tool"), Draft::simple("other")]);
    let record = world.path("prefix/var/lib/aromba/records/tool.json");
    write(&record, r#"{"format": 2}"#);
    world.refuses(&["list"], "format-too-new").says("tool.json");
    write(&record, "{");
    world.refuses(&["run", "tool/hello", "--once"], "malformed").says("tool.json");
    world.verify(&["run", "other/hello", "--once"]).ok();
    world.verify(&["remove", "tool", "--yes"]).ok();
    world.install("tool");
}

#[test]
fn an_update_names_the_chores_that_are_on_and_can_no_longer_run() {
    let with = |header| Draft::new("tool").chore("on", "green", header, "true").chore("off", "green", header, "true");
    let world = World::installed(&[with("")]);
    world.verify(&["chore", "on", "tool/on"]).ok();
    publish(&world, &[with("params.who = { type = 'string' }").version("2.0.0")]);
    let ran = world.verify(&["update", "--yes"]).ok().says("tool/on is on, but cannot run");
    ran.says("chore set tool/on who=VALUE").never_says("tool/off");
}

#[test]
fn search_marks_a_revoked_skill() {
    let world = World::published(&[Draft::simple("bad"), Draft::simple("good")]);
    write(world.path("skills/catalog.toml"), "revoked = [{ name = 'bad', version = '1.0.0', reason = 'It leaks' }]");
    publish(&world, &[]);
    world.verify(&["search", "bad"]).ok().says("revoked");
    world.verify(&["search", "good"]).ok().never_says("revoked");
    assert_eq!(world.verify(&["search", "bad", "--json"]).ok().json()["skills"][0]["revoked"], true);
}
