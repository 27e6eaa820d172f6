//! What a server believes, and what becomes of it when the catalog, the network or the machine misbehaves.

mod downloads;
mod faults;
mod hosts;
mod keys;
mod limits;
mod locks;
mod network;
mod publishing;
mod tampering;
mod threats;
mod time;
mod tls;
mod withdrawals;
mod worker;

use std::path::Path;
use std::process::Command;

use aromba_tests::{Draft, WebHost, World, run};

/// A world that has published `alpha` and `beta`.
fn catalog() -> World {
    let world = World::with_keys();
    world.release(&[Draft::simple("alpha"), Draft::simple("beta")]);
    world
}

/// [`catalog`], and a server that has pinned its folder.
fn pinned() -> World {
    let world = catalog();
    world.init("catalog").ok();
    world
}

/// [`catalog`], and a server that has pinned it on a web host.
fn hosted() -> (World, WebHost) {
    let world = catalog();
    let host = WebHost::serve(world.path("catalog"));
    world.init(&host.url()).ok();
    host.take_requests();
    (world, host)
}

/// The index itself is good, so the server keeps it. Then `alpha` is refused, and nothing of it is kept.
#[track_caller]
fn refuses_alpha(world: &World, code: &str) -> aromba_tests::Ran {
    world.verify(&["refresh"]).ok();
    world.refuses(&["install", "alpha", "--yes"], code)
}

/// The version that the stored index offers.
fn offered(world: &World, name: &str) -> String {
    world.verify(&["show", name, "--json"]).ok().json()["version"].as_str().unwrap().into()
}

/// Makes `to` a copy of `from`.
fn copy(from: &Path, to: &Path) {
    if to.exists() {
        std::fs::remove_dir_all(to).unwrap();
    }
    run(Command::new("cp").arg("-a").args([from, to])).ok();
}
