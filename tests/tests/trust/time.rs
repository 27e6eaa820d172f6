//! Expiry, and clocks that are wrong.

use aromba_tests::forge::{Forger, Key};
use aromba_tests::{Answer, Draft, Ran, World, binary, require, run};
use serde_json::json;

use crate::{hosted, offered, pinned};

/// `aromba-verify` with its clock off by an offset such as `+31d`.
fn with_clock(world: &World, offset: &str, args: &[&str]) -> Ran {
    run(world.command("faketime").args(["-f", offset]).arg(binary("aromba-verify")).args(args))
}

#[test]
fn a_frozen_catalog_blocks_install_and_update_and_nothing_else() {
    let world = pinned();
    world.install("alpha");
    let mut forger = Forger::new(&world);
    forger.index["expires"] = json!("2020-01-01T00:00:00Z");
    forger.publish();
    world.refuses(&["install", "beta", "--yes"], "index-expired");
    world.refuses(&["update", "--yes"], "index-expired");

    require!("faketime");
    with_clock(&world, "+31d", &["run", "alpha/hello", "--once"]).ok().says("hello from alpha");
    for command in [&["list"][..], &["verify"], &["disable", "alpha"], &["remove", "alpha", "--yes"]] {
        with_clock(&world, "+31d", command).ok();
    }
}

#[test]
fn an_expired_root_blocks_install_until_it_is_renewed() {
    let world = pinned();
    let (forger, key) = (Forger::new(&world), Key::read(&world.path("secrets/root.key")));
    forger.root(2, &[&key], |root| root["expires"] = json!("2020-01-01T00:00:00Z"));
    world.verify(&["refresh", "--json"]).refused("root-expired");
    world.refuses(&["install", "alpha", "--yes"], "root-expired");
    forger.root(3, &[&key], |root| root["expires"] = json!("2999-01-01T00:00:00Z"));
    world.install("alpha");
}

#[test]
fn a_server_whose_root_expired_long_ago_walks_through_three_newer_ones() {
    require!("faketime");
    let world = pinned();
    let in_days = |days: i64| (jiff::Timestamp::now().as_second() + days * 86_400).to_string();
    for days in [700, 1400, 2500] {
        world.publish(&["rotate", "--sign-with", "secrets/root.key", "--now", &in_days(days)]).ok();
    }
    world.build(&["--now", &in_days(2500)]).ok();
    assert_eq!(with_clock(&world, "+2501d", &["refresh", "--json"]).ok().json()["root"], 4);
    with_clock(&world, "+2501d", &["install", "alpha", "--yes"]).ok();
}

#[test]
fn a_host_whose_etag_never_changes_cannot_hide_a_renewed_index() {
    require!("faketime");
    let (world, host) = hosted();
    host.script(|request, usual| if request.header("if-none-match").is_some() { Answer::new(304, "") } else { usual });
    let mut forger = Forger::new(&world);
    forger.index["expires"] = json!("2999-01-01T00:00:00Z");
    forger.publish();
    with_clock(&world, "+31d", &["install", "alpha", "--yes"]).ok();
}

#[test]
fn a_clock_that_is_days_slow_gets_a_warning() {
    require!("faketime");
    with_clock(&pinned(), "-5d", &["install", "alpha", "--yes"]).ok().says("warning").says("clock");
}

#[test]
fn a_clock_that_was_years_fast_leaves_no_harm_once_corrected() {
    require!("faketime");
    let world = pinned();
    world.release(&[Draft::simple("alpha").version("1.0.1")]);
    with_clock(&world, "+5y", &["install", "alpha", "--yes", "--json"]).refused("root-expired").says("clock");
    world.install("alpha").never_says("warning");
    assert_eq!(offered(&world, "alpha"), "1.0.1");
}
