//! Runs and their receipts: state, `each` and `after`.

use std::fs;
use std::io::Write;

use aromba_tests::{require, write};
use serde_json::json;

use crate::server::{Server, each};

#[test]
fn the_exit_status_and_the_receipt_tell_how_a_run_ended() {
    let server = Server::with(|draft| {
        let draft = draft.chore("fine", "green", "", "echo fine").chore("loud", "green", "", "alert too full");
        draft.chore("broken", "green", "", "alert half way; echo oops >&2; exit 7")
    });
    for (chore, exit, status, exit_code) in [("fine", 0, "ok", 0), ("loud", 4, "alert", 0), ("broken", 1, "failed", 7)]
    {
        let receipt = server.say(&format!("run t/{chore} --once --json")).exits(exit).json();
        assert_eq!([&receipt["status"], &receipt["exit_code"]], [&json!(status), &json!(exit_code)]);
        assert!(
            receipt["identity"]["uid"].is_u64() && receipt["layers"].as_array().unwrap().contains(&json!("mounts"))
        );
        assert_eq!(server.json(&format!("receipts {}", receipt["id"].as_str().unwrap())), receipt);
    }
    assert_eq!(each(&server.json("receipts")["receipts"], "/chore"), ["broken", "loud", "fine"]);
    assert_eq!(each(&server.json("receipts t -n 2")["receipts"], "/chore"), ["broken", "loud"]);
    server.say("receipts t/loud").ok().says("too full").never_says("t/fine");
    server.refusal("receipts t/lout", "unknown-chore");
    server.refusal("receipts 20200101T000000-abcdef", "unknown-receipt");

    server.say("remove t --yes").ok();
    server.say("receipts t/fine").ok().says("t/fine");
}

#[test]
fn no_control_character_of_a_chore_reaches_the_terminal() {
    let server = Server::with_chore("green", "", r#"printf '\033[2Jwiped\r\n'; alert "$(printf '\033]0;title\007')""#);
    for words in ["run t/c --once", "run t/c --once --json", "receipts", "status", "status --json"] {
        server.say(words).says("title").never_says("\u{1b}").never_says("\u{7}");
    }
}

#[test]
fn a_password_in_a_parameter_is_in_no_receipt_or_list() {
    let server = Server::with_chore("green", "[params]\nurl = { type = 'url' }", "");
    server.say("chore set t/c url=https://ann:hunter2hunter2@example.test/").ok();
    for words in ["run t/c --once --json", "receipts --json", "chore list t"] {
        server.say(words).ok().says("example.test").never_says("hunter2");
    }
}

#[test]
fn a_receipt_that_was_cut_short_spoils_no_other() {
    let server = Server::with_chore("green", "", "head -c 30000 /dev/zero | tr '\\0' x");
    let first = server.json("run t/c --once");
    let mut journal = fs::File::options().append(true).open(server.stored("receipts/t/c/current.jsonl")).unwrap();
    journal.write_all(br#"{"id":"2027"#).unwrap();
    let second = server.json("run t/c --once");
    assert_eq!(server.json("receipts")["receipts"], json!([second, first]));
}

#[test]
fn state_lasts_between_runs_and_is_each_chores_own() {
    let count = r#"echo x >> "$AROMBA_STATE/count"; wc -l < "$AROMBA_STATE/count""#;
    let server = Server::with(|draft| draft.chore("a", "green", "", count).chore("b", "green", "", count));
    let outputs = ["a", "a", "b"].map(|chore| server.json(&format!("run t/{chore} --once"))["output"].clone());
    assert_eq!(outputs, ["1\n", "2\n", "1\n"]);
}

#[test]
fn each_folder_has_its_own_state_and_alerts_and_one_failure_stops_no_other() {
    let body = r#"cd "$AROMBA_TARGET"; echo x >> "$AROMBA_STATE/n"; wc -l < "$AROMBA_STATE/n" > runs; sh ./act"#;
    let server = Server::with_chore("green", "each = '@/*'", body);
    server.say("run t/c --once").ok().says("no folder");
    write(server.project("a/act"), "alert a is ill");
    write(server.project("b/act"), "alert b is ill");
    server.say("run t/c --once").exits(4);

    write(server.project("a/act"), "exit 3");
    write(server.project("b/act"), "echo well");
    write(server.project("c/act"), "");
    let receipt = server.say("run t/c --once --json").exits(1).json();
    assert_eq!(each(&receipt["targets"], "/status"), ["failed", "ok", "ok"]);
    assert_eq!(receipt["exit_code"], 3);
    assert_eq!(receipt["output"], format!("== {}\nwell\n", server.project("b").display()));
    assert_eq!(["a", "b", "c"].map(|name| server.read(&format!("{name}/runs"))), ["2\n", "2\n", "1\n"]);
    assert_eq!(each(&server.json("status")["alerts"], "/text"), ["a is ill"]);
}

#[test]
fn each_runs_as_the_folders_owner() {
    require!("root");
    let server = Server::with_chore("green", "each = '@/*'", r#"touch "$AROMBA_TARGET/made""#);
    server.sh("mkdir a b; chown 4001 a; chown 4002 b; $V run t/c --once");
    assert_eq!(server.sh("stat -c %u a/made b/made").stdout, "4001\n4002\n");
}

#[test]
fn a_run_fails_when_a_folder_that_was_set_is_gone() {
    let server = Server::with_chore("green", "[params]\nfolder = { type = 'path' }", "touch @/ran");
    server.say(&format!("chore set t/c folder={}", server.project("gone").display())).ok();
    server.say("run t/c --once --json").refused("missing-folder").says("gone");
    assert!(!server.project("ran").exists());
    assert_eq!(each(&server.json("status")["failures"], "/subject"), ["t/c"]);
}

#[test]
fn a_follower_that_is_on_runs_after_each_finished_run_with_its_parameters_and_status() {
    let server = Server::with(|draft| {
        let draft = draft.chore("lead", "yellow", "[params]\ncode = { type = 'integer', default = 0 }", "exit $P_CODE");
        let draft = draft.chore("next", "green", "after = 'lead'", "echo $P_CODE $AROMBA_AFTER_STATUS");
        draft.chore("risky", "red", "after = 'next'", "touch @/risky")
    });
    assert_eq!(server.json("run t/lead --once --approve").get("after"), None);
    server.say("chore on t").ok();
    assert_eq!(server.json("run t/lead").get("after"), None, "a run that waits has not finished");

    let after = &server.say("run t/lead --approve --json").ok().json()["after"];
    assert_eq!(each(after, "/output"), ["0 ok\n", ""]);
    assert_eq!(each(after, "/status"), ["ok", "waiting"], "an approval is for one chore");
    assert!(!server.project("risky").exists());

    server.say("chore set t/lead code=5").ok();
    assert_eq!(server.json("run t/lead --approve")["after"][0]["output"], "5 failed\n");
}

#[test]
fn a_receipt_says_when_output_was_dropped() {
    let server = Server::with_chore("green", "params.lines = { type = 'integer', default = 3 }", r#"seq "$P_LINES""#);
    server.say("run t/c --once").ok().never_says("dropped");
    server.say("chore set t/c lines=100000").ok();
    server.say("run t/c --once").ok().says("the rest was dropped");
}
