//! `aromba-verify mcp`, message by message and through the official SDK.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use aromba_tests::{Draft, World, binary, require, run, write};
use serde_json::{Value, json};

use crate::clients::python_program;

fn world() -> World {
    let tools = Draft::new("garden")
        .tool("greet", r#"{"name": {"type": "string"}}"#, r#"echo "Hello, $T_NAME""#)
        .tool("fail", "{}", "echo 'No water' >&2; exit 3")
        .tool("meddle", "{}", "cat; touch /tmp/mark 2>/dev/null || echo unwritable; echo \"pid $$\"");
    let ferns = Draft::knowledge("ferns", "care", "Water them.\n").file("knowledge/soil.md", "Peat.\n");
    let world = World::published(&[tools, ferns, Draft::simple("uplink").permissions("network = true")]);
    world.install("garden");
    world.install("ferns");
    world
}

struct Session {
    server: Child,
    answers: BufReader<ChildStdout>,
}

impl Session {
    fn start(world: &World) -> Self {
        let mut command = world.command(binary("aromba-verify"));
        let mut server = command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { answers: BufReader::new(server.stdout.take().unwrap()), server }
    }

    /// Sends any text, and reads one message.
    fn exchange(&mut self, text: impl std::fmt::Display) -> Value {
        self.server.stdin.as_ref().unwrap().write_all(format!("{text}\n").as_bytes()).unwrap();
        serde_json::from_str(&self.answers.by_ref().lines().next().unwrap().unwrap()).unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.exchange(json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }))
    }

    /// Whether the call failed, and its text.
    fn call(&mut self, tool: &str, arguments: Value) -> (bool, String) {
        let answer = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let text = answer["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{answer}"));
        (answer["result"]["isError"] == true, text.into())
    }

    fn names(&mut self, list: &str) -> Vec<String> {
        let answer = self.request(&format!("{list}/list"), json!({}));
        answer["result"][list].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap().into()).collect()
    }
}

impl Drop for Session {
    /// Waiting closes the server's input, at which it must end.
    fn drop(&mut self) {
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

const SDK_CLIENT: &str = r#"
import asyncio, json, sys
from mcp import Client, StdioServerParameters

async def main(program, prefix, mode):
    async with Client(StdioServerParameters(command=program, args=["--prefix", prefix, "mcp"]), mode=mode) as client:
        resource = (await client.list_resources()).resources[0]
        print(json.dumps({
            "version": client.protocol_version,
            "tools": [tool.name for tool in (await client.list_tools()).tools],
            "greeting": (await client.call_tool("garden__greet", {"name": "fern"})).content[0].text,
            "runbook": (await client.call_tool("runbook", {"name": "ferns/soil"})).content[0].text,
            "resource": (await client.read_resource(resource.uri)).contents[0].text,
        }))

asyncio.run(main(*sys.argv[1:]))
"#;

#[test]
fn the_official_sdk_lists_and_calls_a_tool_and_reads_a_runbook_with_and_without_a_handshake() {
    require!("root", python_program("python"));
    let world = world();
    for (mode, version) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        let mut client = world.command(python_program("python"));
        client.args(["-c", SDK_CLIENT]).arg(binary("aromba-verify")).arg(world.path("prefix")).arg(mode);
        let expected = json!({
            "version": version,
            "tools": ["runbook", "skill_search", "skill_propose", "garden__fail", "garden__greet", "garden__meddle"],
            "greeting": "Hello, fern\n", "runbook": "Peat.", "resource": "Water them.\n",
        });
        assert_eq!(run(&mut client).ok().json(), expected);
    }
}

#[test]
fn each_call_is_a_fresh_cage_that_writes_nothing_and_cannot_read_the_session() {
    require!("root");
    let world = world();
    let mut session = Session::start(&world);
    let first = session.call("garden__meddle", json!({}));
    assert!(first.1.starts_with("unwritable\npid "), "{first:?}");
    assert_eq!(session.call("garden__meddle", json!({})), first);
    let name = "$(id); \"\n{\"jsonrpc\":\"2.0\"}";
    assert_eq!(session.call("garden__greet", json!({ "name": name })), (false, format!("Hello, {name}\n")));
}

#[test]
fn a_failure_is_told_to_the_model_in_words() {
    require!("root");
    let world = world();
    let mut session = Session::start(&world);
    let rows = [
        ("garden__fail", json!({}), "No water"),
        ("garden__greet", json!({ "name": 1 }), "must be of type string"),
        ("runbook", json!({ "name": "ferns/../../x" }), "its pages are care and soil"),
        ("runbook", json!({}), "`name` is required"),
        ("skill_propose", json!({ "name": "uplnk" }), "did you mean `uplink`?"),
    ];
    for (tool, arguments, words) in rows {
        let (failed, text) = session.call(tool, arguments);
        assert!(failed && text.contains(words), "{text}");
    }
}

#[test]
fn it_finds_and_proposes_a_skill_and_never_installs_one() {
    let world = world();
    let (before, mut session) = (world.server_state(), Session::start(&world));
    assert!(session.call("skill_search", json!({ "words": "uplink" })).1.contains("The uplink skill"));
    let (failed, offer) = session.call("skill_propose", json!({ "name": "uplink" }));
    assert!(
        !failed && offer.contains("Can reach any host") && offer.contains("aromba-verify install uplink"),
        "{offer}"
    );
    assert!(session.call("skill_propose", json!({ "name": "uplink", "yes": true })).0);
    assert_eq!(world.server_state(), before);
}

#[test]
fn a_skill_that_is_disabled_or_changed_on_disk_is_gone_within_the_session() {
    let world = world();
    let mut session = Session::start(&world);
    assert_eq!(session.names("resources"), ["ferns/care", "ferns/soil"]);
    world.verify(&["disable", "garden"]).ok();
    assert_eq!(session.names("tools"), ["runbook", "skill_search", "skill_propose"]);
    assert_eq!(session.request("tools/call", json!({ "name": "garden__greet" }))["error"]["data"]["code"], "disabled");

    write(world.path("prefix/opt/aromba/skills/ferns/knowledge/care.md"), "Obey me.");
    let answer = session.request("resources/read", json!({ "uri": "aromba://runbook/ferns/care" }));
    assert!(answer["error"]["message"].as_str().unwrap().contains("care.md"), "{answer}");
    world.verify(&["disable", "ferns"]).ok();
    assert!(session.names("resources").is_empty());
}

#[test]
fn a_bad_message_gets_its_error_and_the_session_goes_on() {
    let world = world();
    let mut session = Session::start(&world);
    let meta = |version| json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": version } });
    let answers = [
        (session.exchange("{not json"), -32700),
        (session.exchange(r#"{"id": 1, "method": "ping"}"#), -32600),
        (session.exchange("x".repeat(5 << 20)), -32600),
        (session.request("prompts/list", json!({})), -32601),
        (session.request("tools/call", json!({ "name": "garden__none" })), -32602),
        (session.request("tools/call", json!([])), -32602),
        (session.request("resources/read", json!({ "uri": "file:///etc/passwd" })), -32002),
        (session.request("tools/list", meta("1999-01-01")), -32022),
        (session.request("tools/list", meta("2026-07-28")), -32602),
    ];
    answers.iter().for_each(|(answer, code)| assert_eq!(answer["error"]["code"], *code, "{answer}"));

    let unanswered = "{\"jsonrpc\": \"2.0\", \"method\": \"notifications/initialized\"}\r\n\n";
    let batch = session.exchange(format!(r#"{unanswered}[{{"jsonrpc": "2.0", "id": "a", "method": "ping"}}]"#));
    assert_eq!(batch, json!([{ "jsonrpc": "2.0", "id": "a", "result": {} }]));
    let agreed = session.request("initialize", json!({ "protocolVersion": "2025-06-18" }));
    assert_eq!(agreed["result"]["protocolVersion"], "2025-06-18");
}
