//! However a run ends, every process that it started is gone.

use std::process::Stdio;

use aromba_catalog::limits;
use aromba_tests::{eventually, require, run};
use rustix::process::{Pid, Signal, kill_process};

use crate::stage::{Script, Stage, Who, everyone, marked_seconds, outcome, processes_with};

fn is_stopped(script: Script, everyone: Vec<Who>, end: &str, seconds: &str) -> Vec<serde_json::Value> {
    let stage = Stage::new(script);
    let check = |who| {
        let outcome = stage.run(who);
        assert_eq!(
            (outcome["end"].as_str(), processes_with(seconds)),
            (Some(end), 0),
            "as {who:?}: {}",
            outcome["notes"]
        );
        assert!(!outcome["output"].as_str().unwrap().contains("done"));
        outcome
    };
    everyone.into_iter().map(check).collect()
}

#[test]
fn a_run_ends_with_its_script_and_leaves_no_survivor() {
    let seconds = marked_seconds(1);
    let body = format!("setsid sleep {seconds} & until grep -qs ^sleep /proc/[0-9]*/comm; do :; done");
    let stage = Stage::new(Script { body: &body, ..Script::default() });
    for who in everyone() {
        stage.holds_for(who);
        assert_eq!(processes_with(&seconds), 0, "as {who:?}");
    }
}

#[test]
fn killing_the_verifier_ends_every_process_of_the_run() {
    let seconds = marked_seconds(2);
    let body = format!("trap '' TERM HUP; setsid sleep {seconds} & sleep {seconds}");
    let stage = Stage::new(Script { body: &body, ..Script::default() });
    for who in everyone() {
        let mut verifier = stage.command(who).stdout(Stdio::null()).spawn().unwrap();
        eventually("the chore starts", || processes_with(&seconds) == 2);
        verifier.kill().unwrap();
        verifier.wait().unwrap();
        eventually("the chore ends", || processes_with(&seconds) == 0);
    }
}

#[test]
fn a_chore_that_never_ends_is_stopped_at_its_timeout() {
    let seconds = marked_seconds(3);
    let body = format!("trap '' TERM; setsid sleep {seconds} & sleep {seconds}");
    is_stopped(
        Script { header: "timeout = '1s'", body: &body, ..Script::default() },
        everyone(),
        "timed-out",
        &seconds,
    );
}

#[test]
fn a_chore_that_forks_without_end_is_stopped() {
    // It doubles like a fork bomb, but stops at 2,048 processes, so that a fault here cannot harm this machine.
    let seconds = marked_seconds(4);
    let body = format!(
        "mkfifo /tmp/never; sleep {seconds} &
        bomb() {{ [ $1 = 0 ] || {{ bomb $(($1 - 1)) & bomb $(($1 - 1)) & }}; read -r _ </tmp/never; }}; bomb 10"
    );
    is_stopped(Script { body: &body, ..Script::default() }, everyone(), "too-many-processes", &seconds);
}

#[test]
fn a_chore_that_floods_its_output_is_stopped_and_the_beginning_is_kept() {
    let seconds = marked_seconds(5);
    let body = format!("echo first; yes {seconds}");
    for outcome in is_stopped(Script { body: &body, ..Script::default() }, everyone(), "too-much-output", &seconds) {
        let output = outcome["output"].as_str().unwrap();
        assert!(output.starts_with("first\n") && output.len() == limits::CHORE_OUTPUT && outcome["cut"] == true);
    }
}

#[test]
fn a_chore_that_fills_its_temp_folder_is_stopped() {
    let seconds = marked_seconds(6);
    let body = format!("cat /dev/zero >/tmp/fill; sleep {seconds}");
    is_stopped(Script { body: &body, ..Script::default() }, everyone(), "temp-folder-full", &seconds);
}

#[test]
fn a_full_temp_folder_is_noticed_by_a_verifier_that_was_held_up_until_the_end() {
    require!("strace");
    let stage = Stage::new(Script { body: "cat /dev/zero >/tmp/fill", ..Script::default() });
    let verifier = stage.command(everyone()[0]);
    let mut held_up = stage.world.command("strace");
    held_up.args(["-o", "/dev/null", "-e", "inject=recvmsg:delay_exit=2s:when=1"]).arg(verifier.get_program());
    assert_eq!(outcome(&run(held_up.args(verifier.get_args())))["end"], "temp-folder-full");
}

#[test]
fn the_timeout_holds_while_the_verifier_is_suspended() {
    let seconds = marked_seconds(8);
    let stage = Stage::new(Script { header: "timeout = '5s'", body: &format!("sleep {seconds}"), ..Script::default() });
    let verifier = stage.command(everyone()[0]).stdout(Stdio::piped()).spawn().unwrap();
    eventually("the chore starts", || processes_with(&seconds) == 1);
    kill_process(Pid::from_child(&verifier), Signal::STOP).unwrap();
    eventually("the chore ends", || processes_with(&seconds) == 0);
    kill_process(Pid::from_child(&verifier), Signal::CONT).unwrap();
    assert!(String::from_utf8(verifier.wait_with_output().unwrap().stdout).unwrap().contains(r#""end":"timed-out""#));
}

#[test]
fn the_program_is_the_first_to_go_when_memory_runs_out_and_keeps_every_core() {
    require!("root");
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let cores = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:\t")).unwrap();
    let own_score = std::fs::read_to_string("/proc/self/oom_score_adj").unwrap();
    let stage = Stage::empty();
    // What the verifier starts outside the cage must be no likelier to be killed than before.
    stage.stand_in("nginx", "cat /proc/self/oom_score_adj");
    let mounts = "mount -n --bind $H/bin /usr/local/bin";
    let body = format!(
        "gives 1000 'cat /proc/self/oom_score_adj'; gives {cores} 'grep Cpus_allowed_list /proc/self/status | cut -f2'
        gives {} 'ask nginx -t'",
        own_score.trim()
    );
    let asks = "asks = ['nginx -t']";
    let script = Script { permissions: asks, header: asks, mounts, body: &body, ..Script::default() };
    stage.with(script, |draft| draft).holds_for_all();
}
