//! Approval and probation.

use aromba_tests::{World, eventually, require};

use crate::server::{Server, each};

fn server(color: &str) -> Server {
    let server = Server::with_chore(color, "schedule = 'daily'", "test ! -e @/fail && echo x >> @/ran");
    server.say("chore on t/c").ok();
    server
}

#[test]
fn a_run_that_is_not_approved_waits_and_leaves_a_receipt_that_says_so() {
    for color in ["yellow", "red"] {
        let server = server(color);
        assert_eq!(server.say("run t/c --json").exits(3).refused("needs-approval").json()["status"], "waiting");
        server.say("run t/c --scheduled").ok();
        server.attend(&["run", "t/c"]).answer("[y/N]", "n").finish().exits(3);
        assert!(!server.project("ran").exists());
        assert_eq!(each(&server.json("receipts")["receipts"], "/status"), ["waiting"; 3]);
        server.say("status").ok().says("aromba-verify run t/c --approve");

        server.attend(&["run", "t/c"]).answer("[y/N]", "y").finish().ok();
        assert_eq!(server.read("ran"), "x\n");
        server.say("status").ok().says("All is well");
    }
}

#[test]
fn yellow_needs_both_seven_days_and_an_approved_success() {
    require!("faketime");
    let server = server("yellow");
    server.after_days(30, "run t/c").exits(3);
    server.sh("touch fail");
    server.say("run t/c --approve --yes").exits(1);
    server.sh("rm fail");
    server.after_days(30, "run t/c").exits(3);

    server.say("run t/c --approve").ok();
    server.after_days(6, "run t/c").exits(3);
    server.after_days(7, "run t/c").ok();
    assert_eq!(server.read("ran"), "x\nx\n");
}

#[test]
fn new_permissions_start_the_probation_again_and_going_back_does_not_end_it() {
    require!("faketime");
    let server = server("yellow");
    server.say("run t/c --approve").ok();
    server.update_to(&server.draft.clone().version("1.0.1").file("lib/more.sh", "true\n"));
    server.after_days(8, "run t/c").ok();

    server.update_to(&server.draft.clone().version("2.0.0").permissions("paths_write = ['@']\npaths_read = ['/srv']"));
    server.after_days(8, "run t/c").exits(3);
    server.update_to(&server.draft.clone().version("3.0.0"));
    server.after_days(8, "run t/c").exits(3);
}

#[test]
fn red_runs_unattended_only_after_probation_with_the_pin_and_until_its_code_changes() {
    require!("faketime");
    let server = server("red");
    server.set_pin();
    let lift = "chore on t/c --unattended --pin-file pin --json";
    server.after_days(8, lift).refused("on-probation");
    server.say("run t/c --approve").ok();
    server.after_days(6, lift).refused("on-probation");
    server.after_days(8, "run t/c").exits(3);
    server.after_days(8, "chore on t/c --unattended --json").exits(3).refused("needs-pin");
    server.after_days(8, "run t/c").exits(3);

    server.after_days(8, lift).ok();
    assert!(server.after_days(8, "run t/c --json").ok().json()["undo"].is_object());
    server.update_to(&server.draft.clone().version("1.0.1").file("README.md", "Only words"));
    server.after_days(8, "run t/c").ok();
    server.update_to(&server.draft.clone().version("1.0.2").file("lib/more.sh", "true\n"));
    server.after_days(8, "run t/c").exits(3);
}

#[test]
fn a_red_run_with_nothing_to_copy_leaves_a_receipt_even_if_it_is_killed() {
    let server = Server::with_chore("red", "paths_write = []", "touch began; sleep 600");
    let mut run = server.start("run t/c --once --approve");
    eventually("the run begins", || server.stored("state/t/c/began").exists());
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_eq!(each(&server.json("receipts")["receipts"], "/status"), ["unfinished"]);
    server.say("status").ok().says("killed before it ended").never_says("undo");
}

#[test]
fn unattended_is_for_red_chores_alone() {
    server("yellow").refusal("chore on t/c --unattended", "not-red");
}

#[test]
fn a_run_too_large_to_copy_needs_the_pin_and_cannot_be_undone() {
    let server = server("red");
    server.set_pin();
    server.sh("head -c 3000000 /dev/zero > large; echo wrong > ../wrong; $V config snapshots_budget_mb 2");
    server.say("run t/c --approve --json").exits(3).refused("needs-pin").says("snapshots budget");
    server.say("run t/c --approve --pin-file wrong --json").exits(3).refused("wrong-pin");
    assert!(!server.project("ran").exists() && !server.stored("snapshots/t").exists());

    server.attend(&["run", "t/c", "--approve"]).answer("PIN to", World::PIN).finish().ok();
    let receipt = server.say("run t/c --approve --pin-file pin --json").ok().says("cannot be undone").json();
    server.refusal(&format!("undo {}", receipt["id"].as_str().unwrap()), "no-snapshot");
    assert_eq!(server.read("ran"), "x\nx\n");
}
