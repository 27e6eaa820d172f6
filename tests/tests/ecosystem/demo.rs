//! `ci/demo`, the first thing that a newcomer runs.

use std::fs;
use std::process::Command;

use aromba_tests::{World, project, run};

use crate::checkout::Checkout;

#[test]
fn the_demo_runs_and_its_site_names_the_address_that_it_is_served_at() {
    let world = World::with_keys();
    run(Command::new("cp").arg("-r").arg(project().join("skills")).arg(world.root())).ok();
    let checkout = Checkout::of(&world);
    run(checkout.script("demo").env_remove("CARGO_TARGET_DIR")).ok().says("catalog --port 8000");
    let list = fs::read_to_string(checkout.path("target/demo/catalog/index.html")).unwrap();
    assert!(list.contains("init http://127.0.0.1:8000/") && !list.contains("https://aro.mba/skills/"));
}
