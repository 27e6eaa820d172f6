//! Open alerts, notifications and `status`.

use std::fs;

use aromba_tests::{Answer, WebHost, require, write};
use serde_json::{Value, json};

use crate::server::{Server, each};

/// Its chore does what the test last told it to.
struct Watched {
    server: Server,
    hook: WebHost,
}

impl Watched {
    fn new() -> Self {
        let server = Server::with_chore("green", "schedule = '5m'", ". @/act");
        let hook = WebHost::serve(server.path("nothing"));
        server.say(&format!("config notify {}/hook", hook.url())).ok();
        server.say("chore on t/c").ok().never_says("is not set");
        Self { server, hook }
    }

    fn run(&self, act: &str) -> Vec<String> {
        write(self.server.project("act"), act);
        self.server.say("run t/c --scheduled").ok();
        self.heard()
    }

    /// Each notice since the last call, as "event kind key".
    fn heard(&self) -> Vec<String> {
        let word = |notice: &Value, field| notice.pointer(field).unwrap().as_str().unwrap().to_owned();
        let notices = self.hook.take_requests().into_iter().map(|post| serde_json::from_slice(&post.body).unwrap());
        notices
            .map(|notice| ["/event", "/concern/kind", "/concern/key"].map(|at| word(&notice, at)).join(" "))
            .collect()
    }
}

const NOTHING: [&str; 0] = [];

#[test]
fn an_alert_is_told_once_and_cleared_once_by_its_key() {
    let watched = Watched::new();
    assert_eq!(watched.run("true"), NOTHING);
    assert_eq!(watched.run("alert --key a 91%; alert --key b x; alert --key b y"), ["began alert a", "began alert b"]);
    assert_eq!(watched.run("alert --key a 95%"), ["cleared alert b"]);
    assert_eq!(each(&watched.server.json("status")["alerts"], "/text"), ["95%"]);
    assert_eq!(watched.run("true"), ["cleared alert a"]);
    assert_eq!(watched.run("true"), NOTHING);
}

#[test]
fn a_failed_run_is_told_and_clears_no_alert() {
    let watched = Watched::new();
    watched.run("alert full");
    assert_eq!(watched.run("echo no such disk; exit 1"), ["began failure run"]);
    assert_eq!(watched.run("echo no such disk; exit 2"), NOTHING);
    watched.server.say("status").ok().says("full").says("status 2").says("no such disk").never_says("All is well");
    assert_eq!(watched.run("true"), ["cleared alert default", "cleared failure run"]);
}

#[test]
fn a_scheduled_run_that_cannot_start_is_a_failure_that_is_told() {
    let watched = Watched::new();
    write(watched.server.path("prefix/opt/aromba/skills/t/chores/c.sh"), "#!/bin/sh\n");
    assert_eq!(watched.run("true"), ["began failure run"]);
    assert_eq!(watched.server.json("receipts")["receipts"][0]["error"]["code"], "file-changed");
}

#[test]
fn notices_wait_out_a_server_that_is_down_and_arrive_in_order() {
    let watched = Watched::new();
    watched.hook.script(|_, _| Answer::new(503, ""));
    watched.run("alert full");
    watched.run("true");
    watched.server.say("status").ok().says("2 notifications undelivered");
    watched.server.say("notify retry").ok().says("503");
    watched.heard();

    watched.hook.behave();
    assert_eq!(watched.run("true"), ["began alert default", "cleared alert default"]);
    assert_eq!(watched.server.json("notify retry"), json!({ "delivered": 0, "undelivered": 0 }));
}

#[test]
fn an_alert_from_before_notify_was_set_is_told_once_it_is() {
    let watched = Watched::new();
    watched.server.say("config notify --unset").ok();
    watched.server.refusal("notify test", "notify-unset");
    assert_eq!(watched.run("alert full"), NOTHING);
    watched.server.say(&format!("config notify {}", watched.hook.url())).ok();
    assert_eq!(watched.run("alert full"), ["began alert default"]);
}

#[test]
fn a_chore_that_no_longer_runs_keeps_no_alert_open() {
    let watched = Watched::new();
    for (stop, start) in [("chore off t/c", "chore on t/c"), ("disable t", "enable t")] {
        assert_eq!(watched.run("alert full"), ["began alert default"]);
        watched.server.say(stop).ok();
        assert_eq!(watched.run("alert full"), NOTHING);
        watched.server.say(start).ok();
        assert_eq!(watched.server.json("status")["alerts"], json!([]));
    }
}

#[test]
fn ntfy_gets_the_text_as_its_body_and_nothing_of_it_in_a_header() {
    let Watched { server, hook } = Watched::new();
    server.say(&format!("config notify ntfy+{}/topic", hook.url())).ok();
    write(server.project("act"), r#"alert "$(printf 'Plätte voll\nActions: http, x')""#);
    server.say("run t/c").exits(4);
    let [post] = &hook.take_requests()[..] else { panic!("not one post") };
    assert_eq!((post.method.as_str(), post.path.as_str()), ("POST", "/topic"));
    assert_eq!(String::from_utf8_lossy(&post.body), "Plätte voll\nActions: http, x");
    assert!(post.header("title").unwrap().ends_with(": t/c raised an alert"));
    assert_eq!((post.header("priority"), post.header("actions")), (Some("high"), None));
}

#[test]
fn a_command_gets_the_text_as_input_and_is_tried_again_if_it_fails() {
    let server = Server::with_chore("green", "", "alert '$(touch pwned); `touch pwned`'");
    let command = r#"test -e up && cat >> heard && printf '%s\n' "$AROMBA_NOTICE" > notice"#;
    server.verify(&["config", "notify", command]).ok();
    server.refusal("notify test", "notify-failed");
    server.say("run t/c --once").exits(4).says("will be tried again");

    write(server.path("up"), "");
    assert_eq!(server.json("notify retry")["delivered"], 1);
    let read = |file| fs::read_to_string(server.path(file)).unwrap();
    assert!(read("heard").ends_with("t/c raised an alert\n$(touch pwned); `touch pwned`\n"));
    assert_eq!(serde_json::from_str::<Value>(&read("notice")).unwrap()["concern"]["subject"], "t/c");
    assert!(!server.path("pwned").exists());
    server.say("notify test").ok();
    assert!(read("heard").contains("This is a test"));
}

#[test]
fn a_revoked_skill_is_told_once_and_an_update_clears_it() {
    let watched = Watched::new();
    let server = &watched.server;
    write(server.path("skills/catalog.toml"), "[[revoked]]\nname = 't'\nversion = '1.0.0'\nreason = 'It eats logs'\n");
    server.release_draft(&server.draft.clone().version("1.0.1"));
    server.say("refresh").ok();
    server.say("refresh").ok();
    assert_eq!(watched.heard(), ["began alert revoked:t"]);
    assert_eq!(watched.run("alert ran"), NOTHING);
    server.say("status").ok().says("It eats logs").says("1.0.0 -> 1.0.1");

    server.say("update t --yes").ok();
    assert_eq!(watched.heard(), ["cleared alert revoked:t"]);
    server.say("status").ok().never_says("Alerts").never_says("Updates");
}

#[test]
fn a_stale_index_is_told_even_when_the_catalog_cannot_be_reached() {
    require!("faketime");
    let watched = Watched::new();
    let server = &watched.server;
    fs::rename(server.path("catalog"), server.path("away")).unwrap();
    server.after_days(29, "refresh").exits(1);
    assert_eq!(watched.heard(), NOTHING);
    server.after_days(31, "refresh").exits(1);
    server.after_days(32, "refresh").exits(1);
    assert_eq!(watched.heard(), ["began alert stale"]);
    server.after_days(32, "status").ok().says("went stale");

    fs::rename(server.path("away"), server.path("catalog")).unwrap();
    server.say("refresh").ok();
    assert_eq!(watched.heard(), ["cleared alert stale"]);
}

#[test]
fn status_names_a_chore_whose_timer_does_not_fire() {
    require!("faketime");
    let server = Server::with_chore("green", "schedule = 'daily'", "");
    let overdue = |days| each(&server.after_days(days, "status --json").json()["overdue"], "/subject");
    assert_eq!(overdue(2), NOTHING);
    server.say("chore on t/c").ok();
    assert_eq!((overdue(1), overdue(2)), (vec![], vec!["t/c".into()]));
    server.after_days(2, "run t/c --scheduled").ok();
    assert_eq!(overdue(3), NOTHING);
}

#[test]
fn a_watcher_that_cannot_see_is_told_of_once_and_hides_no_other_failure() {
    let watched = Watched::new();
    let kinds = || ["alerts", "failures"].map(|kind| watched.server.json("status")[kind].as_array().unwrap().len());
    assert_eq!(watched.run("alert --key blind 'Cannot see the log'; exit 1"), ["began alert blind"]);
    assert_eq!(kinds(), [1, 0]);
    watched.server.say("status").ok().says("Cannot see the log").never_says("All is well");

    assert_eq!(watched.run("exit 1"), ["began failure run"]);
    assert_eq!(kinds(), [1, 1]);
}
