//! `examples/ansible/`, run by the real `ansible-playbook` on three prefixes.

use std::env;

use aromba_tests::{Draft, Ran, World, binary, project, require, run, tree, write};
use serde_json::{Value, json};

use crate::clients::python_program;

const SERVERS: [&str; 3] = ["one", "two", "three"];

/// The world's own server is the model, frozen in `aromba.lock`.
fn world() -> World {
    let params = "schedule = 'daily'\n[params]\nlines = { type = 'integer', default = 3, about = 'Lines' }";
    let uplink = Draft::new("uplink").permissions("network = true").chore("look", "green", params, "true");
    let world = World::installed(&[Draft::simple("alpha"), uplink]);
    world.verify(&["chore", "set", "uplink/look", "lines=7"]).ok();
    world.verify(&["chore", "on", "uplink/look"]).ok();
    write(world.path("aromba.lock"), world.verify(&["freeze"]).ok().stdout);

    let hosts = Value::from_iter(SERVERS.map(|name| (name, json!({ "aromba_prefix": world.path(name) }))));
    let vars = json!({
        "ansible_connection": "local", "ansible_become": false, "ansible_python_interpreter": python_program("python"),
        "ansible_remote_tmp": world.path("tmp"), "aromba_lock": world.path("aromba.lock"),
    });
    write(world.path("inventory.json"), json!({ "aromba": { "hosts": hosts, "vars": vars } }).to_string());
    write(world.path("vault.yml"), format!("aromba_pin: '{}'", World::PIN));
    world
}

fn playbook(world: &World, more: &[&str]) -> Ran {
    let path = format!("{}:{}", binary("aromba-verify").with_file_name("").display(), env::var("PATH").unwrap());
    let mut command = world.command(python_program("ansible-playbook"));
    command.env("PATH", path).env("LC_ALL", "C.UTF-8").env("ANSIBLE_PIPELINING", "true").env_remove("AROMBA_PREFIX");
    run(command.args(["-i", "inventory.json"]).arg(project().join("examples/ansible/playbook.yml")).args(more))
}

#[test]
fn three_prefixes_are_brought_to_the_lock_file_and_a_second_run_changes_nothing() {
    require!(python_program("ansible-playbook"));
    let world = world();
    let states = || SERVERS.map(|name| tree(&world.path(name)));
    let assert_changes = |more: &[&str], count: u32| {
        let ran = playbook(&world, &[&["-e", "@vault.yml"], more].concat()).ok().never_says(World::PIN);
        assert_eq!(ran.stdout.matches(&format!(" changed={count} ")).count(), SERVERS.len(), "{ran}");
    };
    assert_changes(&["--check"], 1);
    assert!(states().iter().all(|state| state.is_empty()));

    assert_changes(&["-vvv"], 1);
    for name in SERVERS {
        assert_eq!(world.verify(&["--prefix", name, "freeze"]).ok().stdout, world.read("aromba.lock"));
    }
    let before = states();
    assert_changes(&[], 0);
    assert_eq!(states(), before);
}

#[test]
fn a_refusal_fails_the_play_with_its_reason() {
    require!(python_program("ansible-playbook"));
    let world = world();
    playbook(&world, &["--limit", "one"]).exits(2).says("needs-pin");
    assert!(tree(&world.path("one/opt")).is_empty());
}
