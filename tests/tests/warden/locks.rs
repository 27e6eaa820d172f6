//! What may run at the same time.

use std::io::{BufRead, BufReader};
use std::process::Child;

use aromba_tests::{Ran, eventually, require, write};

use crate::server::{Server, each};

/// Notes that it began, and goes on until the test lets it end.
const HOLD: &str = "echo began >> @/a/log; until [ -e @/a/go ]; do sleep 0.05; done; echo ended >> @/a/log";

fn holding(server: &Server, words: &str) -> Child {
    write(server.project("a/log"), "");
    let child = server.start(words);
    eventually("the first run begins", || server.read("a/log") == "began\n");
    child
}

/// Starts a command, and sees it wait.
fn waiting(server: &Server, words: &str) -> Child {
    let mut child = server.start(words);
    let mut line = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.starts_with("Waiting for"), "{line}");
    child
}

fn release<const N: usize>(server: &Server, children: [Child; N]) -> [Option<i32>; N] {
    write(server.project("a/go"), "");
    children.map(|child| child.wait_with_output().unwrap().status.code())
}

#[test]
fn a_run_by_hand_waits_for_the_last_and_a_scheduled_one_is_skipped() {
    let server = Server::with_chore("green", "", HOLD);
    server.say("chore on t/c").ok();
    let (first, second) = (holding(&server, "run t/c"), waiting(&server, "run t/c"));
    server.say("run t/c --scheduled").ok();
    assert_eq!(release(&server, [first, second]), [Some(0); 2]);
    assert_eq!(server.read("a/log"), "began\nended\nbegan\nended\n");
}

#[test]
fn writers_of_one_folder_take_turns_and_others_do_not_wait() {
    let server = Server::with(|draft| {
        let draft = draft.chore("inner", "green", "paths_write = ['@/a']", HOLD);
        let draft = draft.chore("outer", "green", "", "echo outer >> @/a/log");
        draft.chore("beside", "green", "paths_write = ['@/b']", "").chore("reader", "green", "paths_write = []", "")
    });
    let inner = holding(&server, "run t/inner --once");
    server.say("run t/beside --once").ok().never_says("Waiting");
    let outer = waiting(&server, "run t/outer --once");
    server.say("run t/reader --once").ok().never_says("Waiting");
    assert_eq!(release(&server, [inner, outer]), [Some(0); 2]);
    assert_eq!(server.read("a/log"), "began\nended\nouter\n");
}

#[test]
fn an_undo_waits_for_its_run_to_end() {
    let server = Server::with_chore("red", "", HOLD);
    let run = holding(&server, "run t/c --once --approve");
    server.say("status").ok().never_says("killed");
    let id = each(&server.json("receipts")["receipts"], "/id").remove(0);
    let undo = waiting(&server, &format!("undo {id}"));
    assert_eq!(release(&server, [run, undo]), [Some(0); 2]);
    assert_eq!(server.read("a/log"), "");
}

#[test]
fn a_skill_that_was_disabled_during_the_wait_does_not_run() {
    let server = Server::with_chore("green", "", HOLD);
    let (first, second) = (holding(&server, "run t/c --once"), waiting(&server, "run t/c --once"));
    server.say("disable t").ok();
    assert_eq!(release(&server, [first, second]), [Some(0), Some(1)]);
    assert_eq!(server.read("a/log"), "began\nended\n");
}

/// Starts `t/c` behind a lock, which `meanwhile` may take its time over. Gives what the run prints.
fn after_a_wait(server: &Server, start: &str, meanwhile: &str) -> Ran {
    server.sh_with_own_mounts(&format!(
        "exec 9< ../prefix/var/lib/aromba/locks; flock 9
         {start} $V run t/c --once 2> ../said 9<&- & run=$!
         until grep -qs Waiting ../said && pgrep -P \"$(pgrep -P $run)\" > /dev/null; do sleep 0.02; done
         {meanwhile}
         flock -u 9; wait $run"
    ))
}

#[test]
fn a_disk_that_was_mounted_during_the_wait_is_what_the_chore_sees() {
    require!("root", "pgrep");
    let server = Server::with_chore("green", "", "echo written > @/log; cat @/label");
    let mount = "mount -t tmpfs disk $PWD; echo the-new-disk > $PWD/label";
    after_a_wait(&server, "", mount).says("the-new-disk");
    assert!(!server.project("log").exists());
}

#[test]
fn no_signal_that_the_verifier_survives_spoils_a_waiting_run() {
    require!("root", "pgrep");
    let server = Server::with_chore("green", "", "echo it-ran");
    // The second goes to the cage's launcher, whose core dump would hold the verifier's memory.
    let signals = r#"kill -HUP -$run; pkill -ABRT -P "$(pgrep -P $run)""#;
    after_a_wait(&server, "setsid nohup", signals).says("it-ran");
}
