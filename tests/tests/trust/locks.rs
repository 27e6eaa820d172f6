//! Commands that meet each other.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use aromba_tests::{Draft, Pace, World, binary};

use crate::hosted;

#[test]
fn eight_installs_at_once_all_succeed() {
    let names = ["one", "two", "three", "four", "five", "six", "one", "one"];
    let world = &World::published(&names.map(Draft::simple));
    thread::scope(|scope| {
        for name in names {
            scope.spawn(move || world.verify(&["install", name, "--yes"]).ok());
        }
    });
    assert_eq!(world.verify(&["verify", "--json"]).ok().json()["skills"].as_array().unwrap().len(), 6);
}

#[test]
fn a_command_that_waits_names_the_holder_and_goes_on_when_that_is_killed() {
    let (world, host) = hosted();
    let (tell, asked) = mpsc::channel();
    host.on("/pkg/alpha", move |_, usual| {
        let _ = tell.send(());
        usual.pace(Pace::Drip(1, Duration::from_secs(600)))
    });
    let install = |name| {
        world.command(binary("aromba-verify")).args(["install", name, "--yes"]).stderr(Stdio::piped()).spawn().unwrap()
    };
    let mut holder = install("alpha");
    asked.recv().unwrap();
    let mut waiter = install("beta");
    let (mut talk, mut said) = (BufReader::new(waiter.stderr.take().unwrap()), String::new());
    talk.read_line(&mut said).unwrap();
    world.verify(&["list"]).ok().never_says("Waiting");
    holder.kill().and_then(|()| holder.wait()).unwrap();
    talk.read_to_string(&mut said).unwrap();

    assert!(waiter.wait().unwrap().success(), "{said}");
    assert!(said.starts_with(&format!("Waiting for process {} (", holder.id())), "{said}");
    assert!(said.contains("install alpha --yes)") && said.contains("Installed beta"), "{said}");
}
