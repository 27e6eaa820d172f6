//! `freeze` and `apply`.

use std::fs;
use std::process::Stdio;

use aromba_tests::{Draft, World, binary, run, write};
use serde_json::json;

use crate::{installed, networked, publish};

const APPLY: [&str; 5] = ["apply", "lock", "--json", "--pin-file", "pin"];

/// A world whose `lock` came from a server that is gone.
fn frozen() -> World {
    let header = "schedule = 'daily'\n[params]\nlimit = { type = 'integer', default = 1 }";
    let watcher = Draft::new("watcher").chore("look", "green", header, r#"echo "limit $P_LIMIT""#);
    let world = World::installed(&[watcher, networked("guarded"), Draft::simple("paused")]);
    world.verify(&["chore", "set", "watcher/look", "limit=7", "--schedule", "6h"]).ok();
    world.verify(&["chore", "on", "watcher"]).ok();
    world.verify(&["disable", "paused"]).ok();
    write(world.path("lock"), world.verify(&["freeze"]).ok().stdout);
    publish(&world, &[Draft::simple("paused").version("2.0.0"), Draft::simple("extra")]);
    fs::remove_dir_all(world.path("prefix")).unwrap();
    world
}

#[test]
fn a_bare_server_comes_to_the_lock_file_and_then_nothing_changes() {
    let world = frozen();
    assert_eq!(world.verify(&["apply", "lock", "--check", "--json"]).ok().json()["changed"], true);
    assert!(!world.path("prefix").exists());

    assert_eq!(world.verify(&APPLY).ok().json()["changed"], true);
    assert_eq!(installed(&world), ["guarded 1.0.0", "paused 1.0.0", "watcher 1.0.0"]);
    assert_eq!(world.verify(&["freeze"]).ok().stdout, world.read("lock"));
    world.verify(&["run", "watcher/look"]).ok().says("limit 7");

    // With nothing to fetch it needs neither the catalog nor the PIN.
    fs::remove_dir_all(world.path("catalog")).unwrap();
    let before = world.server_state();
    assert_eq!(world.verify(&["apply", "lock"]).ok().stdout, "unchanged\n");
    assert_eq!(world.server_state(), before);
}

#[test]
fn a_bare_server_is_not_pinned_for_want_of_the_pin() {
    let world = frozen();
    world.refuses(&["apply", "lock"], "needs-pin").exits(3).says("guarded 1.0.0");
    world.attend(&["apply", "lock"]).finish().exits(3).says("--pin-file");
    assert!(!world.path("prefix").exists());

    world.set_pin();
    world.refuses(&["apply", "lock"], "needs-pin").exits(3);
    write(world.path("wrong"), "000000");
    world.verify(&["apply", "lock", "--json", "--pin-file", "wrong"]).refused("wrong-pin").exits(3);
    world.refuses(&["refresh"], "not-initialized");
}

#[test]
fn a_bare_server_needs_no_pin_where_no_skill_does() {
    let world = World::installed(&[Draft::simple("plain")]);
    write(world.path("lock"), world.verify(&["freeze"]).ok().stdout);
    fs::remove_dir_all(world.path("prefix")).unwrap();
    world.verify(&["apply", "lock"]).ok();
    assert_eq!(installed(&world), ["plain 1.0.0"]);
}

#[test]
fn drift_is_named_by_check_and_mended_by_apply() {
    let world = frozen();
    world.verify(&APPLY).ok();
    world.verify(&["update", "paused", "--yes"]).ok();
    world.verify(&["enable", "paused"]).ok();
    world.verify(&["chore", "off", "watcher"]).ok();
    world.install("extra");
    write(world.path("prefix/opt/aromba/skills/guarded/chores/hello.sh"), "changed");

    let before = world.server_state();
    let steps = "repair guarded\nupdate paused\ndisable paused\nset watcher/look\n";
    assert_eq!(world.verify(&["apply", "lock", "--check"]).ok().stdout, format!("{steps}would be changed\n"));
    assert_eq!(world.server_state(), before);
    assert_eq!(world.verify(&["apply", "lock"]).ok().stdout, format!("{steps}changed\n"));
    assert_eq!(world.verify(&APPLY).ok().json()["unlisted"], json!(["extra"]));

    world.refuses(&["apply", "lock", "--prune"], "needs-consent").exits(3);
    world.verify(&["apply", "lock", "--prune", "--yes"]).ok();
    assert_eq!(world.verify(&["freeze"]).ok().stdout, world.read("lock"));
}

#[test]
fn a_lock_file_gets_round_no_rule() {
    let world = frozen();
    world.init("catalog").ok();
    world.set_pin();
    world.refuses(&["apply", "lock"], "needs-pin").exits(3);

    let lock = world.read("lock");
    let sha256 = serde_json::from_str::<serde_json::Value>(&lock).unwrap()["skills"]["watcher"]["sha256"].clone();
    let (fingerprint, zeros) = (world.fingerprint(), "0".repeat(64));
    let edits = [
        (sha256.as_str().unwrap(), &*zeros, "digest-not-accepted"),
        (&fingerprint, &zeros, "already-pinned"),
        ("\"7\"", "\"seven\"", "bad-param"),
        ("\"look\"", "\"peek\"", "unknown-chore"),
        ("\"enabled\"", "\"enabeld\"", "malformed"),
        ("\"format\": 1", "\"format\": 2", "format-too-new"),
    ];
    for (old, new, code) in edits {
        write(world.path("edited"), lock.replace(old, new));
        world.refuses(&["apply", "edited", "--pin-file", "pin"], code);
    }
    write(world.path("edited"), format!("\u{feff}{}", lock.replace('\n', "\r\n")));
    world.verify(&["apply", "edited", "--pin-file", "pin"]).ok();
}

#[test]
fn a_lock_file_that_could_not_be_written_is_a_failure_and_a_reader_that_left_is_none() {
    let world = World::installed(&[Draft::simple("tool")]);
    for args in [&["freeze"][..], &["freeze", "--json"]] {
        let freeze = |stdout: Stdio| run(world.command(binary("aromba-verify")).args(args).stdout(stdout));
        freeze(fs::File::create("/dev/full").unwrap().into()).exits(1).says("standard output");
        let (_, unread) = std::io::pipe().unwrap();
        freeze(unread.into()).ok();
    }
}
