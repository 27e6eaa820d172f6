//! A capability's large file, over a line that drops.

use std::fs;
use std::time::Duration;

use aromba_catalog::Digest;
use aromba_tests::{Answer, Draft, Pace, Terminal, WebHost, World, binary, write};

const SIZE: usize = 1_000_000;

/// `listener` is published, with `model` as its model. Also gives the arguments that install it.
pub fn capability(model: &[u8]) -> (World, WebHost, Vec<String>) {
    let (world, program) = (World::with_keys(), b"#!/bin/sh\n");
    write(world.path("files/program"), program);
    write(world.path("files/model"), model);
    let host = WebHost::serve(world.path("files"));
    let (url, program, model) = (host.url(), Digest::of(program), Digest::of(model));
    let table = format!(
        "binary = '{url}/program'\nbinary_amd64 = '{program}'\nbinary_arm64 = '{program}'\n\
         model = '{url}/model'\nmodel_sha256 = '{model}'"
    );
    let draft = Draft::new("listener").key("kind", "'capability'").permissions("network = true");
    world.release(&[draft.table("capability", &table)]);
    world.init("catalog").ok();
    world.set_pin();
    let offer = world.verify(&["show", "listener", "--json"]).ok().json();
    let install = ["install", "listener", "--pin-file", "pin", "--accept", offer["sha256"].as_str().unwrap()];
    (world, host, install.map(String::from).into())
}

pub fn words(arguments: &[String]) -> Vec<&str> {
    arguments.iter().map(String::as_str).collect()
}

fn model() -> Vec<u8> {
    (0..SIZE).map(|at| (at % 251) as u8).collect()
}

fn kept_model(world: &World) -> Vec<u8> {
    fs::read(world.path(format!("prefix/var/lib/aromba/models/listener/model-{}", Digest::of(&model())))).unwrap()
}

#[test]
fn a_stray_file_beside_the_downloads_fails_verify() {
    let (world, _host, install) = capability(&model());
    world.verify(&words(&install)).ok();
    world.verify(&["verify"]).ok();
    write(world.path("prefix/var/lib/aromba/models/listener/stray"), "");
    world.refuses(&["verify"], "file-changed").says("listener/stray is not part of the package");
}

#[test]
fn a_download_that_drops_again_and_again_goes_on_where_it_ended() {
    let (world, host, install) = capability(&model());
    host.on("/model", |_, usual| usual.pace(Pace::DropAfter(SIZE / 5)));
    world.verify(&words(&install)).ok();
    assert!(kept_model(&world) == model());
    let last = host.take_requests().pop().unwrap();
    assert_eq!(last.header("range"), Some("bytes=800000-"));
}

#[test]
fn a_download_that_drops_ends_well_on_a_host_that_ignores_range() {
    let (world, host, install) = capability(&model());
    host.on("/model", |before, _| Answer::new(200, model()).pace(Pace::DropAfter([500_001, 7, 700_003, SIZE][before])));
    world.verify(&words(&install)).ok();
    assert!(kept_model(&world) == model());
}

#[test]
fn a_download_that_gets_no_further_or_brings_other_bytes_leaves_nothing() {
    let (world, host, install) = capability(&model());
    host.on("/model", |_, _| Answer::new(200, model()).pace(Pace::DropAfter(1000)));
    world.refuses(&words(&install), "connection-lost");
    host.on("/model", |_, _| Answer::new(200, vec![1; SIZE]));
    world.refuses(&words(&install), "capability-mismatch");
    host.on("/model", |_, _| Answer::new(404, ""));
    world.refuses(&words(&install), "download-missing");
}

#[test]
fn a_long_download_shows_a_bar_on_a_terminal_and_nowhere_else() {
    let (world, host, install) = capability(&model());
    host.on("/model", |_, usual| usual.pace(Pace::Drip(SIZE / 10, Duration::from_millis(100))));
    world.verify(&words(&install)).ok().never_says("KiB/").never_says("\x1b");
    world.verify(&["remove", "listener", "--yes"]).ok();
    let mut command = world.command(binary("aromba-verify"));
    command.args(&install).env("TERM", "xterm");
    Terminal::start(command).finish().ok().says("KiB/976.56 KiB");
}
