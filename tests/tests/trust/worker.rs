//! The program that has the network: what it may do, and what it is believed.

use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use aromba_tests::{Answer, Pace, Ran, WebHost, World, binary, require, run, write};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use crate::hosted;

/// Refreshes with a copy of the verifier that has this script for its worker. Nothing may change.
pub fn refresh_with_worker(script: &str) -> Ran {
    let (world, _host) = hosted();
    write(world.path("script"), format!("#!/bin/sh\n{script}\n"));
    run(world.command("install").args(["-D", "script", "bin/aromba-worker"])).ok();
    run(world.command("install").arg(binary("aromba-verify")).arg("bin")).ok();
    let before = world.server_state();
    let ran = run(world.command(world.path("bin/aromba-verify")).args(["refresh", "--json"]));
    assert_eq!(world.server_state(), before);
    ran
}

/// A refresh that waits for its host, and its worker's process id.
fn refresh_under_way(world: &World, host: &WebHost) -> (Child, String) {
    let (tell, asked) = mpsc::channel();
    host.script(move |_, _| {
        let _ = tell.send(());
        Answer::new(200, [b' '; 1000]).pace(Pace::Drip(1, Duration::from_secs(600)))
    });
    let mut command = world.command(binary("aromba-verify"));
    let verifier = command.arg("refresh").env("CALLERS_OWN", "1").stderr(Stdio::null()).spawn().unwrap();
    asked.recv().unwrap();
    let worker = fs::read_to_string(format!("/proc/{0}/task/{0}/children", verifier.id())).unwrap();
    (verifier, worker.trim().into())
}

#[test]
fn no_thread_of_the_worker_has_a_privilege_by_the_time_it_uses_the_network() {
    require!("root");
    let (world, host) = hosted();
    let (mut verifier, worker) = refresh_under_way(&world, &host);
    let threads = fs::read_dir(format!("/proc/{worker}/task")).unwrap();
    let states: Vec<_> = threads.map(|task| fs::read_to_string(task.unwrap().path().join("status")).unwrap()).collect();
    let environment = fs::read_to_string(format!("/proc/{worker}/environ")).unwrap();
    verifier.kill().and_then(|()| verifier.wait()).unwrap();

    let ids = "65534\t65534\t65534\t65534\n";
    let expected = [&format!("Uid:\t{ids}"), &format!("Gid:\t{ids}"), "CapPrm:\t0000000000000000", "NoNewPrivs:\t1"];
    for state in states {
        assert!(expected.iter().all(|line| state.contains(line)), "{state}");
    }
    assert!(!environment.contains("CALLERS_OWN"));
}

#[test]
fn the_worker_serves_an_ordinary_user_and_the_root_of_a_user_namespace() {
    require!("root", "setpriv", "unshare");
    let (world, _host) = hosted();
    run(world.command("install").args(["-Dt", "bin"]).args(["aromba-verify", "aromba-worker"].map(binary))).ok();
    run(world.command("chown").args(["-R", "12345", "prefix"])).ok();
    for (wrapper, skill) in [(&["env"][..], "alpha"), (&["unshare", "--map-root-user"], "beta")] {
        let mut user = world.command("setpriv");
        user.args(["--reuid=12345", "--regid=12345", "--clear-groups"]).args(wrapper);
        run(user.args(["bin/aromba-verify", "install", skill, "--yes"])).ok().says("Installed");
    }
}

#[test]
fn the_worker_ends_when_the_verifier_is_killed() {
    let (world, host) = hosted();
    let (mut verifier, worker) = refresh_under_way(&world, &host);
    let worker = pidfd_open(Pid::from_raw(worker.parse().unwrap()).unwrap(), PidfdFlags::empty()).unwrap();
    verifier.kill().and_then(|()| verifier.wait()).unwrap();
    // Less than the silence after which it would have noticed anyway.
    let patience = Timespec { tv_sec: 10, tv_nsec: 0 };
    assert_eq!(poll(&mut [PollFd::new(&worker, PollFlags::IN)], Some(&patience)), Ok(1));
}

#[test]
fn a_worker_that_floods_babbles_or_ends_gets_nothing_stored() {
    thread::scope(|scope| {
        for (script, code) in [
            (r"while printf 'B\000\020\000\000%4096s' ''; do :; done", "too-large"),
            (r"printf 'B\377\377\377\377'; exec sleep 600", "worker-failed"),
            (r"printf 'N\002\000\000\000{}'; exec sleep 600", "worker-failed"),
            ("exit 0", "worker-failed"),
        ] {
            scope.spawn(move || refresh_with_worker(script).refused(code));
        }
    });
}

#[test]
fn a_folder_needs_no_worker_and_a_web_host_says_that_it_does() {
    let (world, _host) = hosted();
    run(world.command("install").arg(binary("aromba-verify")).arg("alone")).ok();
    let refresh = || run(world.command(world.path("alone")).args(["refresh", "--json"]));
    refresh().refused("worker-missing");
    world.verify(&["config", "catalog", "catalog"]).ok();
    refresh().ok();
}

#[test]
fn the_verifier_links_no_http_or_tls_code() {
    let mentions = |program: &str| {
        let text = String::from_utf8_lossy(&fs::read(binary(program)).unwrap()).into_owned();
        ["rustls", "reqwest", "httparse"].map(|name| text.contains(name))
    };
    assert_eq!(mentions("aromba-worker"), [true; 3]);
    assert_eq!(mentions("aromba-verify"), [false; 3]);
}
