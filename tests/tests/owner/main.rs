//! What the owner of a server meets: offers, consent, and the life of an installed skill.

mod bundles;
mod consent;
mod fleet;
mod lifecycle;
mod limits;
mod manual;
mod offers;
mod pin;
mod settings;
mod suggest;

use aromba_tests::{Draft, World};

/// A skill that needs the PIN.
fn networked(name: &str) -> Draft {
    Draft::simple(name).permissions("network = true")
}

/// The digest that `show` offers, after a refresh.
fn digest(world: &World, name: &str) -> String {
    world.verify(&["refresh"]).ok();
    world.verify(&["show", name, "--json"]).ok().json()["sha256"].as_str().unwrap().into()
}

/// "name version" for each installed skill.
fn installed(world: &World) -> Vec<String> {
    let list = world.verify(&["list", "--json"]).ok().json();
    let describe = |skill: &serde_json::Value| format!("{} {}", skill["name"], skill["version"]).replace('"', "");
    list["skills"].as_array().unwrap().iter().map(describe).collect()
}

/// Publishes, and lets the server learn of it, so that a refusal after this has nothing else to store.
fn publish(world: &World, drafts: &[Draft]) {
    world.release(drafts);
    world.verify(&["refresh"]).ok();
}
