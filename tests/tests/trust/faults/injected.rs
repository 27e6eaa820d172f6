//! Strace kills the command at each of its writing system calls in turn, and then fails each with ENOSPC.

use std::collections::BTreeMap;
use std::fs;

use aromba_tests::{require, run};

use super::Change;

const WRITING: &str = "trace=/^(clone|open|creat|p?write|mkdir|rename|unlink|rmdir|link|symlink|f?chmod|f?chown|f?truncate|f.*sync|sync|fallocate)";

/// Strace counts each thread's calls apart, so only in a single thread can it reach every one.
const NO_THREADS: &str = "inject=clone,clone3:error=EAGAIN";

/// Each call that changes the disk, as its name and its number among the calls of that name.
fn writing_calls(trace: &str) -> Vec<(&str, usize)> {
    let mut counts = BTreeMap::new();
    let mut calls = Vec::new();
    for (_, line) in trace.lines().filter_map(|line| line.split_once(' ')) {
        let Some((name, arguments)) = line.trim().split_once('(').filter(|(name, _)| !name.contains(' ')) else {
            continue;
        };
        let number = *counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
        let only_opens = name.starts_with("open") && !arguments.contains("O_CREAT");
        let only_talks = name == "write" && (arguments.starts_with("1,") || arguments.starts_with("2,"));
        let has_failed = arguments.contains(") = -1 E");
        if !(only_opens || only_talks || has_failed) {
            calls.push((name, number));
        }
    }
    calls
}

fn survives_a_fault_at_every_write(change: fn() -> Change) {
    require!("strace");
    let rehearsed = change().rehearse(&["strace", "-f", "-o", "trace", "-e", WRITING, "-e", NO_THREADS]);
    let read_trace = || fs::read_to_string(rehearsed.change.world.path("trace")).unwrap();
    let trace = read_trace();
    let calls = writing_calls(&trace);
    assert!(calls.len() > 8, "{trace}");
    for (name, number) in calls {
        for (fault, sign) in [("signal=KILL", "killed by SIGKILL"), ("error=ENOSPC", "(INJECTED)")] {
            rehearsed.reset();
            let (traced, injected) =
                (format!("trace=clone,clone3,{name}"), format!("inject={name}:{fault}:when={number}"));
            let strace = ["strace", "-f", "-o", "trace", "-e", &traced, "-e", NO_THREADS, "-e", &injected];
            let disturbed = run(&mut rehearsed.change.command(&strace));
            assert!(
                read_trace().lines().any(|line| line.contains(sign) && !line.contains(" clone")),
                "no fault was injected: {disturbed}"
            );
            assert!(matches!(disturbed.code, None | Some(0 | 1)), "{disturbed}");
            rehearsed.assert_old_or_new(&disturbed);
            rehearsed.assert_rerun_succeeds(&disturbed);
        }
    }
}

#[test]
fn install_survives_a_kill_or_a_failure_at_every_write() {
    survives_a_fault_at_every_write(Change::install);
}

#[test]
fn update_survives_a_kill_or_a_failure_at_every_write() {
    survives_a_fault_at_every_write(Change::update);
}

#[test]
fn remove_survives_a_kill_or_a_failure_at_every_write() {
    survives_a_fault_at_every_write(Change::remove);
}

#[test]
fn refresh_survives_a_kill_or_a_failure_at_every_write() {
    survives_a_fault_at_every_write(Change::refresh);
}

#[test]
fn build_survives_a_kill_or_a_failure_at_every_write() {
    survives_a_fault_at_every_write(Change::build);
}
