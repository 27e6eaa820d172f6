//! The walk along the roots, thresholds, rollback and fast-forward.

use std::fs;

use aromba_tests::forge::{Forger, Key};
use aromba_tests::{Draft, World};
use serde_json::{Value, json};

use crate::{catalog, copy, offered, pinned};

fn root_key(world: &World) -> Key {
    Key::read(&world.path("secrets/root.key"))
}

#[track_caller]
fn refreshed(world: &World) -> Value {
    world.verify(&["refresh", "--json"]).ok().json()
}

/// Retires the release key for a new one, which takes its place in the secrets folder.
fn replace_release_key(world: &World) {
    world.publish(&["keygen", "--secrets", "secrets", "--only", "next", "--no-password"]).ok();
    let changes = ["--add-release-key", "secrets/next.pub", "--retire-release-key", "keys/release.pub"];
    world.publish(&[&["rotate", "--sign-with", "secrets/root.key"], &changes[..]].concat()).ok();
    fs::rename(world.path("secrets/next.key"), world.path("secrets/release.key")).unwrap();
}

#[test]
fn a_server_follows_a_new_release_key_and_never_again_believes_the_old_one() {
    let world = pinned();
    let mut thief = Forger::new(&world);
    replace_release_key(&world);
    world.build(&[]).ok();
    assert_eq!(refreshed(&world)["root"], 2);
    world.install("alpha");

    // Hiding the new root does not bring the old key back.
    fs::remove_file(world.path("catalog/root/2.json")).unwrap();
    thief.index["serial"] = json!(u64::MAX);
    thief.publish();
    world.refuses(&["refresh"], "wrong-key");
}

#[test]
fn a_new_root_is_kept_even_when_the_index_after_it_is_refused() {
    let world = pinned();
    let thief = Forger::new(&world);
    replace_release_key(&world);
    world.build(&[]).ok();
    thief.publish();
    world.verify(&["refresh", "--json"]).refused("wrong-key");
    fs::remove_file(world.path("catalog/root/2.json")).unwrap();
    world.refuses(&["refresh"], "wrong-key");
}

#[test]
fn a_server_recovers_from_a_serial_that_a_thief_raised_out_of_reach() {
    let world = pinned();
    copy(&world.path("catalog"), &world.path("honest"));
    let mut thief = Forger::new(&world);
    thief.index["serial"] = json!(u64::MAX);
    thief.publish();
    assert_eq!(refreshed(&world)["serial"], u64::MAX);

    copy(&world.path("honest"), &world.path("catalog"));
    world.refuses(&["refresh"], "rollback");
    replace_release_key(&world);
    world.release(&[Draft::simple("alpha").version("1.0.1")]);
    refreshed(&world);
    assert_eq!(offered(&world, "alpha"), "1.0.1");
}

#[test]
fn an_older_index_is_refused() {
    let world = pinned();
    copy(&world.path("catalog"), &world.path("older"));
    world.release(&[Draft::simple("alpha").version("1.0.1")]);
    refreshed(&world);
    copy(&world.path("older"), &world.path("catalog"));
    world.refuses(&["install", "alpha", "--yes"], "rollback");
    world.refuses(&["init", "older", "--trust", &world.fingerprint(), "--repin"], "rollback");
}

#[test]
fn a_new_server_refuses_an_index_from_below_the_roots_floor() {
    let world = catalog();
    let forger = Forger::new(&world);
    forger.root(2, &[&root_key(&world)], |root| root["min_serial"] = forger.index["serial"].clone());
    world.refuses(&["init", "catalog", "--trust", &world.fingerprint()], "rollback");
    forger.publish();
    world.init("catalog").ok();
}

#[test]
fn a_newer_index_that_lists_an_older_version_downgrades_nothing() {
    let world = pinned();
    let older = Forger::new(&world).entry("alpha").clone();
    world.release(&[Draft::simple("alpha").version("2.0.0")]);
    world.install("alpha");
    let mut forger = Forger::new(&world);
    *forger.entry("alpha") = older;
    forger.publish();
    let updated = world.verify(&["update", "--yes", "--json"]).ok().says("update alpha@1.0.0");
    assert_eq!(updated.json()["skills"][0]["version"], "2.0.0");
}

#[test]
fn the_release_key_cannot_make_a_root() {
    let world = pinned();
    let forger = Forger::new(&world);
    forger.root(2, &[&forger.key], |root| root["root_keys"] = json!([forger.key.public()]));
    world.refuses(&["refresh"], "root-threshold");
}

#[test]
fn a_root_needs_the_threshold_of_the_root_before_it_and_its_own() {
    let world = pinned();
    let (forger, first, second, third) = (Forger::new(&world), root_key(&world), Key::made_up(2), Key::made_up(3));
    let two_of = |keys: [&Key; 2]| {
        let keys = json!(keys.map(Key::public));
        |root: &mut Value| (root["threshold"], root["root_keys"]) = (json!(2), keys)
    };
    forger.root(2, &[&first], two_of([&first, &second]));
    world.refuses(&["refresh"], "root-threshold").says("1 of the 2 good signatures that root 2");
    forger.root(2, &[&first, &second], two_of([&first, &second]));
    assert_eq!(refreshed(&world)["root"], 2);

    forger.root(3, &[&second, &third], two_of([&second, &third]));
    world.refuses(&["refresh"], "root-threshold").says("1 of the 2 good signatures that root 2");
    forger.root(3, &[&first, &second, &third], two_of([&second, &third]));
    assert_eq!(refreshed(&world)["root"], 3);
}

#[test]
fn one_key_under_two_ids_counts_once() {
    let world = pinned();
    let (key, mut twin) = (root_key(&world), root_key(&world));
    twin.id = [7; 8];
    Forger::new(&world).root(2, &[&key, &twin], |root| {
        (root["threshold"], root["root_keys"]) = (json!(2), json!([key.public(), twin.public()]));
    });
    world.refuses(&["refresh"], "root-threshold");
}

#[test]
fn a_signed_root_that_is_out_of_line_or_needs_no_signature_is_refused() {
    let world = pinned();
    for (field, value) in [("version", json!(3)), ("previous", json!("0".repeat(64))), ("threshold", json!(0))] {
        Forger::new(&world).root(2, &[&root_key(&world)], |root| root[field] = value);
        world.refuses(&["refresh"], "bad-root");
    }
}

#[test]
fn an_index_cannot_be_mixed_with_a_root_from_before_it() {
    let world = pinned();
    world.publish(&["rotate", "--sign-with", "secrets/root.key"]).ok();
    world.build(&[]).ok();
    fs::remove_file(world.path("catalog/root/2.json")).unwrap();
    world.refuses(&["refresh"], "root-withheld");
}

#[test]
fn another_catalog_at_the_same_address_counts_only_after_repin() {
    let (world, other) = (pinned(), World::with_keys());
    world.install("alpha");
    other.release(&[Draft::simple("gamma")]);
    copy(&other.path("catalog"), &world.path("catalog"));
    world.refuses(&["refresh"], "wrong-key");
    world.refuses(&["init", "catalog", "--trust", &other.fingerprint()], "already-pinned");
    world.verify(&["init", "catalog", "--trust", &other.fingerprint(), "--repin"]).ok();
    world.install("gamma");
    world.verify(&["verify", "alpha"]).ok();
}
