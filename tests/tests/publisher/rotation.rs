//! Changing keys, as planned and after a theft.

use std::fs;

use aromba_tests::{Draft, Ran, WebHost, World, tree};
use jiff::Timestamp;

use crate::{Maintainer, released, text};

const ROTATE: [&str; 3] = ["rotate", "--sign-with", "secrets/root.key"];
const REPLACE: [&str; 4] = ["--add-release-key", "secrets/next.pub", "--retire-release-key", "keys/release.pub"];

fn new_key(world: &World, name: &str) -> String {
    let made = world.publish(&["keygen", "--json", "--no-password", "--secrets", "secrets", "--only", name]).ok();
    text(&made.json()["id"]).into()
}

fn rotate(world: &World, changes: &[&str]) -> Ran {
    world.publish(&[&ROTATE, changes].concat()).ok()
}

/// Two versions are published, and a server trusts them.
fn followed() -> World {
    let world = World::published(&[Draft::simple("web")]);
    world.release(&[Draft::simple("web").version("1.1.0")]);
    new_key(&world, "next");
    world
}

#[test]
fn releases_go_on_throughout_a_change_of_key_in_two_steps() {
    let world = followed();
    fs::copy(world.path("keys/release.pub"), world.path("old.pub")).unwrap();
    rotate(&world, &REPLACE[..2]).says("+ release key");
    assert_eq!(world.read_json("keys/root/2.json")["min_serial"], 0);
    world.build_with("release", "catalog", &[]).ok();
    world.build_with("next", "catalog", &[]).ok();
    rotate(&world, &["--retire-release-key", "old.pub"]).says("- release key");
    world.declines_to_build(&[], "not-a-release-key");

    fs::rename(world.path("catalog"), world.path("live")).unwrap();
    world.build_with("next", "catalog", &["--from", "live"]).ok();
    assert_eq!(world.check("catalog", &[]).ok().json()["root"], 3);
    world.verify(&["install", "web@1.0.0", "--yes"]).ok();
}

#[test]
fn the_lowest_serial_rises_only_with_a_retirement_and_is_carried_on() {
    let world = followed();
    rotate(&world, &[&REPLACE[..], &["--now", "1800000000"]].concat());
    rotate(&world, &["--now", "1800000500", "--valid-days", "3650"]);
    assert_eq!(world.read_json("keys/root/3.json")["min_serial"], 1_800_000_000);
    assert_eq!(world.read_json("keys/root/3.json")["expires"], "2037-01-12T08:08:20Z");
    assert_eq!(world.build_with("next", "catalog", &["--now", "1700000000"]).ok().json()["serial"], 1_800_000_000);
}

#[test]
fn a_new_key_signs_every_version_again_and_packs_none() {
    let world = followed();
    let packages = || tree(&world.path("catalog/pkg"));
    let before = packages();
    rotate(&world, &REPLACE);
    world.build_with("next", "catalog", &[]).ok();
    assert_eq!(packages().len(), 4);
    for (path, digest) in packages() {
        assert_eq!(before[&path] == digest, path.extension().unwrap() == "gz", "{path:?}");
    }
    world.check("catalog", &[]).ok();
}

#[test]
fn a_build_recovers_from_a_serial_that_a_thief_raised_to_the_top() {
    let world = followed();
    let mut thief = aromba_tests::forge::Forger::new(&world);
    thief.index["serial"] = u64::MAX.into();
    thief.publish();
    world.verify(&["refresh"]).ok();
    world.declines_to_build(&[], "serial-exhausted");

    rotate(&world, &REPLACE);
    let serial = world.build_with("next", "catalog", &[]).ok().json()["serial"].as_i64().unwrap();
    assert!(serial <= Timestamp::now().as_second());
    world.install("web");
}

#[test]
fn what_a_retired_key_signed_on_the_host_counts_only_if_the_maintainer_vouches_for_it() {
    let world = followed();
    let last_good = text(&world.build(&["--json"]).ok().json()["index_sha256"]).to_owned();
    world.build_with("release", "stolen", &["--from", "catalog"]).ok();
    world.add(&Draft::simple("planted"));
    world.build_with("release", "stolen", &[]).ok();
    fs::remove_dir_all(world.path("skills/planted")).unwrap();
    fs::rename(world.path("catalog"), world.path("live")).unwrap();
    rotate(&world, &REPLACE);

    let (honest, seized) = (WebHost::serve(world.path("live")), WebHost::serve(world.path("stolen")));
    world.build_with("next", "catalog", &["--from", &honest.url()]).refused("retired-signer").says(&last_good);
    world
        .build_with("next", "catalog", &["--from", &seized.url(), "--accept-index", &last_good])
        .refused("retired-signer");
    assert!(!world.path("catalog").exists());
    world.build_with("next", "catalog", &["--from", &honest.url(), "--accept-index", &last_good]).ok();
    world.verify(&["install", "web@1.0.0", "--yes"]).ok();
}

#[test]
fn a_root_that_needs_several_holders_is_completed_in_steps() {
    let world = followed();
    let (second, _) = (new_key(&world, "second"), new_key(&world, "third"));
    let wider = ["--add-root-key", "secrets/second.pub", "--add-root-key", "secrets/third.pub", "--threshold", "2"];
    rotate(&world, &wider).says("not yet in force").says("1 of the 2").says(&second);
    world.build(&[]).ok().says("root 2 is still waiting");
    assert!(!world.path("catalog/root/2.json").exists());

    rotate(&world, &[]).says("1 of the 2");
    world.declines(&[&ROTATE[..], &["--threshold", "3"]].concat(), "root-pending");
    world.declines(&["rotate", "--sign-with", "secrets/release.key"], "not-a-root-key");
    let sign = |key: &str| world.publish(&["rotate", "--json", "--sign-with", key]).ok().json()["complete"] == true;
    assert!(sign("secrets/second.key"));
    assert!(!world.path("keys/pending").exists());

    // The first key is lost now, and the other two go on without it.
    assert!(!sign("secrets/third.key") && sign("secrets/second.key"));
    world.build(&[]).ok();
    assert_eq!(world.check("catalog", &[]).ok().json()["root"], 3);
    world.install("web");
}

#[test]
fn a_replaced_root_key_needs_the_signatures_of_both() {
    let world = released(&[Draft::simple("web")]);
    new_key(&world, "heir");
    let old = text(&world.read_json("keys/root/1.json")["root_keys"][0]).to_owned();
    let replace = ["--add-root-key", "secrets/heir.pub", "--retire-root-key", &old];
    world
        .publish(&[&["rotate", "--sign-with", "secrets/heir.key"], &replace[..]].concat())
        .ok()
        .says("that root 1 asks");
    assert!(!world.path("keys/root/2.json").exists());
    rotate(&world, &[]).says("Wrote keys/root/2.json");
    world.declines(&ROTATE, "not-a-root-key");
    world.build(&[]).ok();
    world.check("catalog", &[]).ok();
}

#[test]
fn a_root_that_could_lock_the_maintainer_out_is_refused() {
    let world = followed();
    let root_key = text(&world.read_json("keys/root/1.json")["root_keys"][0]).to_owned();
    let cases: [(&[&str], &str); 8] = [
        (&["--threshold", "2"], "bad-threshold"),
        (&["--threshold", "0"], "bad-threshold"),
        (&REPLACE[2..], "last-key"),
        (&["--retire-root-key", &root_key], "last-key"),
        (&["--retire-release-key", "0123456789abcdef"], "key-unknown"),
        (&["--add-release-key", "keys/release.pub"], "key-known"),
        (&["--add-release-key", &root_key], "key-in-two-roles"),
        (&["--add-release-key", "secrets/next.key"], "bad-key"),
    ];
    for (changes, code) in cases {
        world.declines(&[&ROTATE, changes].concat(), code);
    }
}

#[test]
fn a_keys_folder_that_is_behind_or_has_forked_publishes_nothing() {
    let world = followed();
    rotate(&world, &[]);
    world.build(&[]).ok();
    fs::remove_file(world.path("keys/root/2.json")).unwrap();
    world.declines_to_build(&[], "keys-behind");
    rotate(&world, &["--valid-days", "100"]);
    world.declines_to_build(&[], "root-forked");
}
