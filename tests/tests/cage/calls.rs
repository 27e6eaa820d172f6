//! `ask`, `request` and `alert`, against stand-ins that write down how they were run.

use std::fs;
use std::process::Stdio;

use aromba_catalog::limits;
use aromba_tests::{eventually, require, run, write};
use serde_json::json;

use crate::stage::{Script, Stage, Who, everyone, marked_seconds, processes_with};

const STAND_INS: &str = "mount -n --bind $H/bin /usr/local/bin
    mount -n --bind $H/bin/systemctl /usr/bin/systemctl; mount -n --bind $H/bin/apt-get /usr/bin/apt-get";
const ASKS: &str = "asks = ['systemctl is-active {unit}', 'nginx -t']";
const UPGRADE: &str = "/usr/bin/apt-get install -y --only-upgrade --no-remove";

/// Each stand-in adds its command to `host/other/log`, and then does `then`.
fn with_stand_ins(script: Script, then: &str) -> Stage {
    let stage = Stage::new(Script { mounts: STAND_INS, ..script });
    for name in ["systemctl", "apt-get", "nginx", "docker", "df"] {
        stage.stand_in(name, &format!("echo {name} \"$@\" >>other/log\n{then}"));
    }
    stage.sh("touch other/log; chmod 666 other/log");
    stage
}

fn take_log(stage: &Stage) -> String {
    let log = fs::read_to_string(stage.host("other/log")).unwrap();
    write(stage.host("other/log"), "");
    log
}

#[test]
fn an_ask_passes_on_both_streams_and_its_status_and_all_of_it_stays_text() {
    require!("root");
    let body = r#"
        gives "it's \$(touch /tmp/ran) \\n %s" 'ask nginx -t 2>/dev/null'
        gives 'password=[redacted]' 'ask nginx -t 2>&1 >/dev/null'
        gives 3 'ask nginx -t >/dev/null 2>&1; echo $?'
        cannot 'No such file' 'stat /tmp/ran'"#;
    let answer =
        r#"printf '%s\n' "it's \$(touch /tmp/ran) \\n %s"; echo password=hunter2 >&2; env >other/env-$(id -u); exit 3"#;
    let stage = with_stand_ins(Script { permissions: ASKS, header: ASKS, body, ..Script::default() }, answer);
    for who in everyone() {
        assert_eq!(stage.holds_for(who)["asks"][2], json!({ "words": ["nginx", "-t"], "ran": true, "status": 3 }));
        assert_eq!(take_log(&stage), "nginx -t\n".repeat(3));
    }
    assert!(!fs::read_to_string(stage.host("other/env-0")).unwrap().contains("AROMBA_PREFIX"));
}

#[test]
fn asks_work_from_pipelines_from_xargs_and_at_the_same_time() {
    require!("root");
    let body = r#"
        gives 'a b' 'printf "a\nb\n" | while read -r unit; do ask systemctl is-active $unit; done | xargs'
        gives "$(seq 16)" 'seq 16 | xargs -P 16 -n 1 ask systemctl is-active | sort -n'
        gives 1 'ask nginx -t | head -n 1'
        gives 'c 50000' 'ask nginx -t | { ask systemctl is-active c; wc -l; } | xargs'"#;
    let answer = r#"if [ "$2" ]; then echo "$2"; else seq 50000; fi"#;
    with_stand_ins(Script { permissions: ASKS, header: ASKS, body, ..Script::default() }, answer).holds_for_all();
}

#[test]
fn options_patterns_other_binaries_and_undeclared_commands_get_nothing() {
    require!("root");
    let refused = [
        "ask systemctl is-active --all",
        "ask systemctl is-active -H",
        "ask systemctl is-active \"ngin*\"",
        "ask systemctl is-active nginx sshd",
        "ask systemctl is-active \"nginx; id\"",
        "ask systemctl is-active \"\"",
        "ask systemctl is-active /etc/shadow",
        "ask systemctl restart nginx",
        "ask /usr/bin/systemctl restart app",
        "ask \"nginx -t\"",
        "ask nginx -T",
        "ask df -P",
        "ask sh -c id",
        "request systemctl restart app",
        "request /usr/bin/systemctl restart other",
        "request /usr/bin/systemctl restart app --force",
        "request /usr/bin/systemctl stop app",
        "request /usr/bin/../bin/systemctl restart app",
        "request /usr/bin/apt-get update",
        "request /usr/bin/docker image prune -f",
        "request nginx -t",
        &format!("request {UPGRADE} -oAPT::Update::Pre-Invoke=id"),
        &format!("request {UPGRADE} ./local.deb"),
        &format!("request {UPGRADE} \"lib*\""),
        &format!("request {UPGRADE} nginx-"),
    ];
    let claims: String = refused.iter().map(|call| format!("gives 126 '{call} 2>/dev/null; echo $?'\n")).collect();
    let script = Script {
        permissions: &format!("{ASKS}\nroot_commands = ['/usr/bin/systemctl', '/usr/bin/apt-get']"),
        header: &format!(
            "{ASKS}\nrequests = ['/usr/bin/systemctl restart {{service}}', '{UPGRADE} {{package}}']\n\
            [params]\nservice = {{ type = 'string', default = 'app' }}"
        ),
        color: "red",
        body: &format!("{claims}can 'request /usr/bin/systemctl restart app'"),
        ..Script::default()
    };
    let stage = with_stand_ins(script, "");
    for who in everyone() {
        let outcome = stage.holds_for(who);
        assert_eq!(take_log(&stage), "systemctl restart app\n");
        let calls = ["asks", "requests"].iter().flat_map(|kind| outcome[kind].as_array().unwrap());
        assert_eq!(calls.filter(|call| call["ran"] == false && call["note"].is_string()).count(), refused.len());
    }
}

#[test]
fn a_chore_that_is_not_red_gets_no_request_whatever_its_skill_may() {
    require!("root");
    let permissions = &format!("{ASKS}\nroot_commands = ['/usr/bin/systemctl']");
    let body = "cannot 'did not declare' 'request /usr/bin/systemctl restart app'";
    for (color, header) in [("green", ""), ("yellow", ASKS)] {
        let stage = with_stand_ins(Script { permissions, header, color, body, ..Script::default() }, "");
        assert_eq!(stage.holds_for(Who::Root)["requests"][0]["ran"], false);
        assert_eq!(take_log(&stage), "");
    }
}

#[test]
fn an_ask_dies_with_the_verifier_and_an_upgrade_is_left_to_finish() {
    require!("root");
    let seconds = marked_seconds(7);
    let then = format!(
        "echo $* | grep -q install || exec sleep {seconds}; until [ -e other/go ]; do sleep 0.05; done; echo out; touch other/finished"
    );
    let script = Script {
        permissions: &format!("{ASKS}\nroot_commands = ['/usr/bin/apt-get']"),
        header: &format!("{ASKS}\nrequests = ['{UPGRADE} {{package}}']"),
        color: "red",
        body: &format!("if writes; then request {UPGRADE} nginx; else ask nginx -t; fi"),
        ..Script::default()
    };
    let stage = with_stand_ins(script, &then);
    let kill_once = |who, has_begun: &dyn Fn() -> bool| {
        let mut verifier = stage.command(who).stdout(Stdio::null()).spawn().unwrap();
        eventually("the command starts", has_begun);
        verifier.kill().unwrap();
        verifier.wait().unwrap();
    };
    kill_once(Who::Reader, &|| processes_with(&seconds) == 1);
    eventually("the ask ends", || processes_with(&seconds) == 0);

    kill_once(Who::Root, &|| fs::read_to_string(stage.host("other/log")).unwrap().contains("apt-get"));
    stage.sh("touch other/go");
    eventually("the upgrade finishes", || stage.host("other/finished").exists());
}

#[test]
fn an_answer_without_end_is_cut_and_does_not_pass_for_whole() {
    require!("root");
    let body = "cannot 'was cut at its limit' 'ask nginx -t >/dev/null'";
    let stage =
        with_stand_ins(Script { permissions: ASKS, header: ASKS, body, ..Script::default() }, "exec yes ........");
    assert_eq!(stage.holds_for(Who::Reader)["asks"][0]["status"], 125);
}

#[test]
fn alerts_arrive_whole_from_many_processes_at_once() {
    let body = r#"
        alert plain words
        alert --key disk "two
lines"
        seq 20 | xargs -P 20 -I N alert --key N "number N $(seq -s , 400)"
        cannot usage 'alert --key only'"#;
    let stage = Stage::new(Script { body, ..Script::default() });
    let tail = (1..=400).map(|number| number.to_string()).collect::<Vec<_>>().join(",");
    for who in everyone() {
        let alerts = stage.holds_for(who)["alerts"].as_array().unwrap().clone();
        assert_eq!(
            alerts[..2],
            [json!({"key": "default", "text": "plain words"}), json!({"key": "disk", "text": "two\nlines"})]
        );
        assert_eq!(alerts.len(), 22);
        assert!(
            (1..=20)
                .all(|key| alerts.contains(&json!({"key": key.to_string(), "text": format!("number {key} {tail}")})))
        );
    }
}

#[test]
fn a_secret_is_readable_and_never_reaches_a_receipt_not_even_cut_in_half() {
    let secret = "Zq".repeat(20);
    // So many secrets that redaction moves the end of what is kept to within the cap.
    let body = format!(
        r#"secret=$(cat "$AROMBA_SECRETS/token")
        alert "$(yes "$secret" | head -n 150 | tr '\n' .)"
        ask nginx "$secret"
        yes "$secret" | head -c {} | tr '\n' ."#,
        3 * limits::CHORE_OUTPUT
    );
    let declare = |draft: aromba_tests::Draft| draft.key("secrets", "[{ name = 'token', about = 'A token' }]");
    let stage = Stage::empty().with(Script { body: &body, ..Script::default() }, declare);
    write(stage.world.path("token"), &secret);
    stage.world.verify(&["secret", "set", "cage", "token", "--from-file", "token"]).ok();
    for who in everyone() {
        let receipt = run(&mut stage.command(who)).stdout;
        assert!(receipt.contains("[redacted].[redacted]") && !receipt.contains("Zq"), "as {who:?}");
    }
}
