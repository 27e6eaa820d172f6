//! `tool` and `exec`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use aromba_catalog::{Digest, limits};
use aromba_tests::{Draft, WebHost, World, binary, run, write};

use crate::server::Server;

#[test]
fn a_tools_arguments_are_checked_and_arrive_as_text() {
    let properties = r#"{"name": {"type": "string"}, "count": {"type": "integer", "maximum": 9, "default": 2}}"#;
    let server = Server::with(|draft| draft.tool("greet", properties, r#"echo "$T_NAME/$T_COUNT/$#"; echo talk >&2"#));
    let ran = server.verify(&["tool", "t/greet", "--args", r#"{"name": "$(id); `id`"}"#]).ok();
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("$(id); `id`/2/0\n", "talk\n"));

    for arguments in [r#"{"count":10}"#, r#"{"count":"1"}"#, r#"{"other":1}"#, "[]", "{"] {
        server.refusal(&format!("tool t/greet --args {arguments}"), "bad-arguments");
    }
    server.refusal("tool t/great", "unknown-tool").says("t/greet");
    server.say("disable t").ok();
    server.refusal("tool t/greet", "disabled");
}

#[test]
fn a_tool_reads_the_skills_paths_and_changes_nothing() {
    let server = Server::with(|draft| draft.tool("try", "{}", "cat @/file; echo new > @/file"));
    write(server.project("file"), "old\n");
    let answer = server.refusal("tool t/try", "nonzero-exit").json();
    assert_eq!((answer["output"].as_str().unwrap(), server.read("file").as_str()), ("old\n", "old\n"));
}

#[test]
fn a_tools_answer_is_capped_and_its_secret_redacted() {
    let server = Server::with(|draft| {
        let draft = draft.key("secrets", "[{ name = 'token', about = 'A token' }]");
        draft.tool("tell", "{}", r#"cat "$AROMBA_SECRETS/token"; echo; seq 20000"#).chore("c", "green", "", "")
    });
    server.refusal("tool t/tell", "secret-missing");
    server.refusal("run t/c --once", "secret-missing");
    write(server.path("token"), "plain-but-secret");
    server.say("secret set t token --from-file token").ok();
    let answer = server.say("tool t/tell --json").ok().says("[redacted]").never_says("plain-but-secret").json();
    assert!(answer["cut"] == true && answer["output"].as_str().unwrap().len() <= limits::TOOL_OUTPUT);
    server.say("tool t/tell").ok().says("the rest was dropped");
}

#[test]
fn exec_runs_the_fetched_program_on_its_input_until_a_byte_of_it_changes() {
    let (program, model) = ("#!/bin/sh\ncat \"$1\" \"$2\"; echo changed > \"$2\" || true\n", "the model\n");
    let world = World::with_keys();
    write(world.path("files/program"), program);
    write(world.path("files/model"), model);
    let host = WebHost::serve(world.path("files"));
    let (url, [program, model]) = (host.url(), [program, model].map(|text| Digest::of(text.as_bytes())));
    let capability = format!(
        "binary = '{url}/program'\nbinary_amd64 = '{program}'\nbinary_arm64 = '{program}'\n\
         model = '{url}/model'\nmodel_sha256 = '{model}'\nargs = ['{{model}}', '{{input}}']"
    );
    let ear = Draft::new("ear").key("kind", "'capability'").permissions("network = true");
    world.release(&[ear.table("capability", &capability), Draft::simple("plain")]);
    world.init("catalog").ok();
    world.install("ear");
    world.install("plain");

    write(world.path("my voice.wav"), "the input\n");
    assert_eq!(world.verify(&["exec", "ear", "my voice.wav"]).ok().stdout, "the model\nthe input\n");
    assert_eq!(world.read("my voice.wav"), "the input\n");
    world.refuses(&["exec", "ear", "absent.wav"], "not-found");
    run(world.command(binary("aromba-verify")).args(["exec", "ear", "/dev/stdin", "--json"]).stdin(Stdio::piped()))
        .refused("not-a-file");
    world.refuses(&["exec", "plain", "my voice.wav"], "not-a-capability");

    let kept = world.path(format!("prefix/var/lib/aromba/models/ear/model-{model}"));
    fs::set_permissions(&kept, fs::Permissions::from_mode(0o644)).unwrap();
    write(kept, "the modal\n");
    world.refuses(&["exec", "ear", "my voice.wav"], "file-changed");
    world.verify(&["config", "skills_budget_mb", "0"]).ok();
    world.verify(&["install", "--repair", "ear"]).ok();
    world.verify(&["exec", "ear", "my voice.wav"]).ok().says("the model");
}
