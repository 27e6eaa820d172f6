//! One yes for a whole stack.

use aromba_tests::{Draft, World};
use serde_json::json;

use crate::{digest, installed, networked, publish};

fn stack() -> World {
    let bundle = Draft::bundle("stack", &["there", "one", "two", "guarded", "absent"]);
    let reader = Draft::simple("two").permissions("paths_read = ['/srv']");
    let world = World::published(&[bundle, Draft::simple("there"), Draft::simple("one"), reader, networked("guarded")]);
    world.install("there");
    world.set_pin();
    world
}

#[test]
fn show_sorts_the_members_by_what_would_happen() {
    let world = stack();
    let offer = world.verify(&["show", "stack", "--json"]).ok().json();
    let standings = Vec::from_iter(offer["bundle"].as_array().unwrap().iter().map(|member| &member["standing"]));
    assert_eq!(json!(standings), json!(["installed", "would-install", "would-install", "needs-pin", "missing"]));
    assert_eq!(offer["weight"]["disk_mb"], 2.0);
    world.verify(&["show", "stack"]).ok().says("/srv").says("No network").says("missing from the catalog");
}

#[test]
fn one_yes_installs_the_members_that_need_no_pin_and_names_the_rest() {
    let world = stack();
    let ran = world.attend(&["install", "stack"]).answer("Install 2 members of stack? [y/N]", "y").finish().ok();
    ran.says("guarded was left: it needs the PIN").says("absent was left");
    assert_eq!(installed(&world), ["one 1.0.0", "there 1.0.0", "two 1.0.0"]);
}

#[test]
fn unattended_it_takes_yes_and_even_a_pin_file_adds_no_member() {
    let world = stack();
    world.refuses(&["install", "stack"], "needs-consent").exits(3);
    world.verify(&["install", "stack", "--yes", "--pin-file", "pin"]).ok();
    assert_eq!(installed(&world), ["one 1.0.0", "there 1.0.0", "two 1.0.0"]);
    assert_eq!(world.verify(&["install", "stack", "--json"]).ok().json()["changed"], false);
}

#[test]
fn accept_binds_a_bundle_to_the_members_that_were_shown() {
    let world = stack();
    let shown = digest(&world, "stack");
    publish(&world, &[Draft::simple("one").version("1.0.1")]);
    world.refuses(&["install", "stack", "--accept", &shown], "digest-not-accepted");
    world.verify(&["install", "stack", "--accept", &digest(&world, "stack")]).ok();
    assert_eq!(installed(&world), ["one 1.0.1", "there 1.0.0", "two 1.0.0"]);
}

#[test]
fn a_member_that_this_server_cannot_take_is_named_and_left() {
    let needy = Draft::simple("needy").key("needs", "['no-such-program']");
    let world = World::published(&[Draft::bundle("stack", &["needy", "plain"]), needy, Draft::simple("plain")]);
    world.verify(&["install", "stack", "--yes"]).ok().says("needs no-such-program");
    assert_eq!(installed(&world), ["plain 1.0.0"]);
}

#[test]
fn removing_or_disabling_a_bundle_names_its_members_and_claims_no_success() {
    let world = World::installed(&[Draft::bundle("stack", &["plain"]), Draft::simple("plain")]);
    for command in [&["remove", "stack", "--yes"][..], &["disable", "stack"]] {
        world.refuses(command, "not-installed").says("is a bundle").says("its members: plain");
    }
}
