//! The PIN, and `init`, which sets it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use aromba_tests::{Draft, World, write};
use jiff::Timestamp;

use crate::{digest, installed, networked};

#[test]
fn only_an_argon2_hash_is_stored_for_the_owner_alone() {
    let world = World::published(&[Draft::simple("plain")]);
    world.set_pin();
    let path = world.path("prefix/etc/aromba/pin.json");
    let stored = fs::read_to_string(&path).unwrap();
    assert!(stored.contains("$argon2id$") && !stored.contains(World::PIN), "{stored}");
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn without_a_pin_nothing_that_needs_one_installs() {
    let world = World::published(&[networked("guarded")]);
    let args = ["install", "guarded", "--accept", &digest(&world, "guarded"), "--pin-file", "pin"];
    world.refuses(&args, "pin-not-set").exits(3);
}

#[test]
fn wrong_tries_slow_the_next_process_until_one_is_right() {
    let world = World::published(&[networked("one"), networked("two")]);
    world.set_pin();
    write(world.path("wrong"), "135790");
    let install = |name: &str, file: &str| {
        world.verify(&["install", name, "--json", "--accept", &digest(&world, name), "--pin-file", file])
    };
    let started = Timestamp::now();
    install("one", "wrong").refused("wrong-pin").exits(3);
    install("one", "wrong").refused("wrong-pin");
    assert!(installed(&world).is_empty());
    install("one", "pin").ok();
    // One second after the first wrong try, and two after the second.
    assert!(Timestamp::now().duration_since(started).unsigned_abs() >= Duration::from_secs(3));
    install("two", "pin").ok().never_says("Waiting");
}

#[test]
fn a_pin_that_is_short_or_mistyped_is_not_set() {
    let world = World::published(&[Draft::simple("plain")]);
    write(world.path("short"), "12\n");
    world.refuses(&["pin", "set", "--pin-file", "short"], "pin-unfit");
    world.refuses(&["pin", "set"], "needs-pin").exits(3);
    let before = world.server_state();
    world.attend(&["pin", "set"]).answer("Choose", "246810").answer("again", "246811").finish().exits(1).says("differ");
    assert_eq!(world.server_state(), before);
}

fn with_system() -> World {
    let world = World::with_keys();
    let watcher = Draft::new("system").chore("disk", "green", "schedule = 'hourly'\npaths_write = []", "true");
    let cleanup = watcher.chore("sweep", "green", "schedule = 'daily'", "true");
    world.release(&[cleanup.permissions("root_commands = ['/usr/bin/systemctl']\npaths_write = ['/var/tmp']")]);
    world
}

#[test]
fn init_with_a_pin_file_installs_system_which_then_stays() {
    let world = with_system();
    world.init("catalog").ok().says("--pin-file");
    assert!(installed(&world).is_empty());
    let init = ["init", "catalog", "--trust", &world.fingerprint(), "--pin-file", "pin"];
    world.verify(&init).ok();
    world.verify(&init).ok();
    assert_eq!(installed(&world), ["system 1.0.0"]);
    world.refuses(&["disable", "system"], "system-required");
    world.refuses(&["remove", "system", "--yes", "--purge"], "system-required");
}

#[test]
fn init_at_a_terminal_shows_system_sets_the_pin_and_offers_the_watchers() {
    let world = with_system();
    let typing = world.attend(&["init", "catalog", "--trust", &world.fingerprint()]);
    let typing = typing.answer("Choose a PIN", World::PIN).answer("again", World::PIN).answer("watchers", "y");
    typing.finish().ok().says("/usr/bin/systemctl").never_says(World::PIN);
    assert_eq!(installed(&world), ["system 1.0.0"]);
    world.verify(&["run", "system/disk"]).ok();
    world.refuses(&["run", "system/sweep"], "chore-off");
}

#[test]
fn another_fingerprint_needs_repin() {
    let (world, other) = (World::installed(&[Draft::simple("ours")]), World::published(&[Draft::simple("theirs")]));
    let catalog = other.path("catalog");
    let init = ["init", catalog.to_str().unwrap(), "--trust", &other.fingerprint()];
    world.refuses(&init, "already-pinned");
    world.verify(&[&init[..], &["--repin"]].concat()).ok();
    world.install("theirs");
    world.verify(&["update", "--yes"]).ok().says("ours was left");
    assert_eq!(installed(&world), ["ours 1.0.0", "theirs 1.0.0"]);
}

#[test]
fn init_that_has_pinned_the_catalog_does_not_claim_that_nothing_changed() {
    let world = World::with_keys();
    world.release(&[networked("system")]);
    let init = ["init", "catalog", "--trust", &world.fingerprint()];
    let decline = || world.attend(&init).answer("Choose a PIN: ", "").finish();
    decline().exits(1).says("the catalog is pinned").never_says("nothing changed");
    let before = world.server_state();
    decline().exits(3).says("nothing changed");
    assert_eq!(world.server_state(), before);
}
