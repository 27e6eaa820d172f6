//! Each rule, broken alone.

use std::collections::BTreeSet;
use std::fs;

use aromba_tests::{Draft, World, project};
use walkdir::WalkDir;

use crate::{items, rules, text, unpinned};

const NAME: &str = "NAME";

fn skill() -> Draft {
    Draft::simple(NAME)
}

fn chore(color: &str, permissions: &str, header: &str) -> Draft {
    Draft::new(NAME).permissions(permissions).chore("job", color, header, "true")
}

fn script(text: &str) -> Draft {
    Draft::new(NAME).file("chores/job.sh", text)
}

/// A rule, words of its message or fix, and a skill that breaks it and no other.
type Case = (&'static str, &'static str, Draft);

#[rustfmt::skip]
fn manifest_cases() -> Vec<Case> {
    let capability = || unpinned(NAME, "https://example.org");
    let secret = |name: &str| format!("{{ name = '{name}', about = 'A token' }}");
    vec![
        ("toml-syntax", "correct the TOML", skill().key("tags", "[")),
        ("toml-syntax", "U+00A0", skill().key("tags\u{a0}", "[]")),
        ("toml-syntax", "U+201C", skill().key("license", "“MIT”")),
        ("bad-value", "expected a number", skill().table("weight", "disk_mb = '1'")),
        ("unknown-key", "did you mean `paths_read`?", skill().permissions("path_read = []")),
        ("unknown-key", "the keys here are", skill().key("zzz", "1")),
        ("missing-key", "`description` is missing", skill().file("skill.toml",
            "name = 'NAME'\nkind = 'chores'\nversion = '1.0.0'\nmin_aromba = '0.2.0'\nweight.disk_mb = 1")),
        ("missing-key", "has no members", Draft::bundle(NAME, &[])),
        ("missing-key", "has no secret", skill().key("kind", "'integration'")),
        ("missing-key", "has no `[capability]`", Draft::new(NAME).key("kind", "'capability'")),
        ("missing-key", "network for its download", capability().permissions("")),
        ("missing-key", "`capability.model` is missing", capability().table("capability", "binary = 'https://a.b/c'\nargs = ['{model}']")),
        ("bad-value", "three numbers", skill().version("1.0")),
        ("bad-value", "unknown variant", skill().key("kind", "'chore'")),
        ("bad-value", "is not a list", skill().key("needs", "'git'")),
        ("bad-value", "is not a table", skill().key("suggest", "1")),
        ("bad-value", "is empty", skill().key("description", "' '")),
        ("bad-value", "not a size", skill().table("weight", "disk_mb = 1\nram_mb = nan")),
        ("bad-value", "not a web address", skill().key("homepage", "'javascript:alert(1)'")),
        ("bad-value", "not an absolute path", skill().permissions("paths_read = ['etc']")),
        ("bad-value", "`..` component", skill().permissions("paths_read = ['/srv/../etc']")),
        ("bad-value", "is not a host", skill().permissions("network = true\nhosts = ['https://a.b']")),
        ("bad-value", "is none of binary:", skill().table("suggest", "when = ['process:nginx']")),
        ("bad-value", "stands for nothing", capability().table("capability", "binary = 'https://a.b/c'\nbinary_amd64 = \
            '0000000000000000000000000000000000000000000000000000000000000000'\nargs = ['{output}']")),
        ("bad-name", "cannot be a skill's name", skill().key("name", "'My--Skill'")),
        ("bad-name", "cannot stand in `needs`", skill().key("needs", "['/bin/sh']")),
        ("bad-name", "cannot stand in `secrets`", skill().key("secrets", &format!("[{}]", secret("../x")))),
        ("duplicate", "listed twice", skill().key("secrets", &format!("[{0}, {0}]", secret("token")))),
        ("reserved-name", "would collide", skill().key("name", "'pkg'")),
        ("name-mismatch", "but its folder", skill().key("name", "'another'")),
        ("too-long", "1025 characters", skill().key("description", &format!("'{}'", "字".repeat(1025)))),
        ("too-long", "the version", skill().version(&format!("1.0.0-{}", "a".repeat(200)))),
        ("too-large", "a manifest, 64 KiB", skill().key("license", &format!("'{}'", "a".repeat(66_000)))),
        ("weight-understated", "disk_mb = 0.01", skill().table("weight", "")),
        ("wrong-kind", "a knowledge skill cannot have", Draft::knowledge(NAME, "a", "b").permissions("network = true")),
        ("wrong-kind", "`members`", skill().key("members", "['system']")),
        ("nested-bundle", "is itself a bundle", Draft::bundle(NAME, &["stack"])),
        ("missing-member", "did you mean `system`?", Draft::bundle(NAME, &["sistem"])),
        ("unpinned", "aromba-publish pin", capability()),
    ]
}

#[rustfmt::skip]
fn permission_cases() -> Vec<Case> {
    let restart = "requests = ['/usr/bin/systemctl restart {unit}']";
    let systemctl = "root_commands = ['/usr/bin/systemctl']";
    vec![
        ("path-not-allowed", "/proc", skill().permissions("paths_read = ['/']")),
        ("path-not-allowed", "/proc", skill().permissions("paths_read = ['/pr*/1']")),
        ("fenced-path", "hidden from every skill", skill().permissions("paths_read = ['/etc/shadow']")),
        ("fenced-path", "hidden from every skill", skill().permissions("paths_read = ['/root/.ssh/config']")),
        ("fenced-path", "only one credential", skill().permissions("paths_read = ['/root/.netrc', '/root/.pgpass']")),
        ("write-not-allowed", "`/etc/cron.d`", skill().permissions("paths_write = ['/etc/cron.d']")),
        ("write-not-allowed", "`/opt/*`", skill().permissions("paths_write = ['/opt/*']")),
        ("root-command-not-allowed", "/usr/bin/docker", skill().permissions("root_commands = ['/bin/sh']")),
        ("community-root-command", "until it is promoted", skill().permissions(systemctl).community()),
        ("ask-not-listed", "the nearest is `nginx -t`", skill().permissions("asks = ['nginx -T']")),
        ("ask-not-listed", "read-only list", chore("green", "asks = ['systemctl is-active {u}']", "asks = ['systemctl is-active --all']")),
        ("hosts-without-network", "network = true", skill().permissions("hosts = ['example.org']")),
        ("hosts-without-network", "network = true", chore("green", "network = true", "network = false\nhosts = ['a.b']")),
        ("wider-than-manifest", "read `/etc/nginx2`", chore("green", "paths_read = ['/etc/nginx']", "paths_read = ['/etc/nginx2']")),
        ("wider-than-manifest", "read `/root/.netrc`", chore("green", "paths_read = ['/root']", "paths_read = ['/root/.netrc']")),
        ("wider-than-manifest", "write `/tmp`", chore("green", "paths_read = ['/tmp']", "paths_write = ['/tmp']")),
        ("wider-than-manifest", "more of the network", chore("green", "", "network = true")),
        ("wider-than-manifest", "more of the network", chore("green", "network = true\nhosts = ['a.b']", "hosts = []")),
        ("wider-than-manifest", "lies outside", chore("green", "paths_read = ['/srv']", "each = '/home/*'")),
        ("green-writes-project", "make it yellow or red", chore("green", "paths_write = ['/srv']", "")),
        ("undeclared-ask", "word for word", chore("green", "", "asks = ['nginx -t']")),
        ("request-not-red", "a yellow chore", chore("yellow", systemctl, restart)),
        ("request-not-listed", "the action table", chore("red", systemctl, "requests = ['/usr/bin/systemctl edit {unit}']")),
        ("undeclared-request", "`root_commands`", chore("red", "", restart)),
    ]
}

#[rustfmt::skip]
fn file_cases() -> Vec<Case> {
    let good = "# /// chore\n# summary = 'A'\n# color = 'green'\n# ///\n";
    let nine = (1..=9).map(|n| format!(r#""a{n}": {{"type": "string"}}"#)).collect::<Vec<_>>().join(",");
    vec![
        ("stray-file", "cannot hold `notes.txt`", skill().file("notes.txt", "a")),
        ("stray-file", "knowledge/NAME.md", Draft::knowledge(NAME, "a", "b").file("knowledge/deep/c.md", "d")),
        ("stray-file", "may hold nothing", Draft::bundle(NAME, &["system"]).file("README.md", "a")),
        ("not-utf8", "from byte 3", skill().file("README.md", b"caf\xe9")),
        ("empty-skill", "no runbook", Draft::new(NAME).key("kind", "'knowledge'")),
        ("empty-skill", "no chore or tool", Draft::new(NAME)),
        ("link", "core.symlinks", skill().file("lib/size.sh", "../../_lib/size.sh")),
        ("missing-library", "`lib/size.sh`", skill().chore("job", "green", "", ". \"$AROMBA_SKILL/lib/size.sh\"")),
        ("script-bom", "byte-order mark", script(&format!("\u{feff}#!/bin/sh\n{good}"))),
        ("script-crlf", "Windows line ends", script(&format!("#!/bin/sh\n{good}").replace('\n', "\r\n"))),
        ("script-shebang", "#!/bin/sh", script(good)),
        ("header-missing", "no header", script("#!/bin/sh\ntrue\n")),
        ("header-unclosed", "does not end", script("#!/bin/sh\n# /// chore\n# summary = 'A'\ntrue\n")),
        ("too-large", "a chore header", chore("green", "", &"# filler\n".repeat(8000))),
        ("unknown-key", "did you mean `schedule`?", chore("green", "", "shedule = 'daily'")),
        ("bad-value", "is not a schedule", chore("green", "", "schedule = '7m'")),
        ("bad-value", "at most 24h", chore("green", "", "timeout = '25h'")),
        ("bad-after", "not both", chore("green", "", "schedule = 'daily'\nafter = 'b'").chore("b", "green", "", "")),
        ("bad-after", "no chore `b`", chore("green", "", "after = 'b'")),
        ("bad-after", "leads back", chore("green", "", "after = 'job'")),
        ("bad-each", "not a path parameter", chore("green", "", "each = 'n'\nparams.n = { type = 'integer' }")),
        ("bad-name", "no variable name", chore("green", "", "params.a-b = { type = 'string' }")),
        ("bad-default", "not of type integer", chore("green", "", "params.n = { type = 'integer', default = '3' }")),
        ("bad-default", "`list = true`", chore("green", "", "params.n = { type = 'integer', list = false, default = [3] }")),
        ("bad-value", "for a list, such as path[]", chore("green", "", "params.n = { type = 'list' }")),
        ("bad-default", "lies outside", chore("green", "", "params.p = { type = 'path', default = '/etc' }")),
        ("system-chore-name", "a chore of `system`", Draft::new(NAME).chore("disk", "green", "", "")),
        ("tool-incomplete", "add tools/a.json", skill().file("tools/a.sh", "#!/bin/sh\n")),
        ("community-tool", "cannot have tools", skill().tool("a", "{}", "").community()),
        ("bad-schema", "unknown field `format`", skill().tool("a", r#"{"u": {"type": "string", "format": "uri"}}"#, "")),
        ("bad-schema", "unknown variant `array`", skill().tool("a", r#"{"u": {"type": "array"}}"#, "")),
        ("bad-schema", "past the limit of 8", skill().tool("a", &format!("{{{nine}}}"), "")),
        ("bad-schema", "does not compile", skill().tool("a", r#"{"u": {"type": "string", "pattern": "("}}"#, "")),
    ]
}

fn cases() -> Vec<Case> {
    [manifest_cases(), permission_cases(), file_cases()].concat()
}

#[test]
fn each_rule_finds_its_own_fault_and_no_other() {
    let world = World::with_keys();
    world.add(&Draft::new("system").chore("disk", "green", "", ""));
    world.add(&Draft::bundle("stack", &["system"]));
    for (number, (_, _, draft)) in cases().into_iter().enumerate() {
        let name = format!("case-{number}");
        let manifest = String::from_utf8_lossy(&draft.files()["skill.toml"]).replace(NAME, &name);
        let mut draft = draft.file("skill.toml", manifest);
        draft.name = name;
        world.add(&draft);
    }
    let report = world.publish(&["lint", "--json"]).refused("lint-failed").json();
    let mut misses = Vec::new();
    for (number, (rule, words, _)) in cases().into_iter().enumerate() {
        let is_own = |problem: &&serde_json::Value| text(&problem["file"]).contains(&format!("/case-{number}/"));
        let found = Vec::from_iter(items(&report["problems"]).iter().filter(is_own));
        let says = |one: &serde_json::Value| format!("{} {}", text(&one["message"]), text(&one["fix"])).contains(words);
        if !matches!(found[..], [only] if only["rule"] == rule && says(only)) {
            misses.push(format!("expected {rule} with {words:?}, found {}", serde_json::json!(found)));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

/// The first argument of each call that reports a problem, in the code that judges skills.
fn rules_in_the_code() -> BTreeSet<String> {
    let files =
        ["catalog/src/check", "publisher/src"].into_iter().flat_map(|folder| WalkDir::new(project().join(folder)));
    let code: String = files.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()).collect();
    let code: String = code.split_whitespace().collect();
    let calls = [".error(\"", "::error(\"", "warning(\"", ".add(\"", "problem(\"", "check_listed(document,\""];
    let rules = calls.into_iter().flat_map(|call| code.split(call).skip(1).filter_map(|rest| rest.split('"').next()));
    rules.map(String::from).collect()
}

#[test]
fn every_rule_is_tested_and_in_the_manual() {
    let manual = fs::read_to_string(project().join("docs/manifest.md")).unwrap();
    let tests = WalkDir::new(project().join("tests/tests")).into_iter();
    let tests: String = tests.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()).collect();
    let mut rules = rules_in_the_code();
    assert!(rules.len() > 30, "the search for rules has stopped working: {rules:?}");
    rules.extend(cases().into_iter().map(|(rule, ..)| rule.into()));
    for rule in rules {
        assert!(tests.contains(&format!("\"{rule}\"")), "no test names {rule}");
        assert!(manual.contains(&format!("| `{rule}`")), "docs/manifest.md lacks {rule}");
    }
}

#[test]
fn lengths_count_characters() {
    let world = World::with_keys();
    let description = "字🙂".repeat(512);
    world.release(&[Draft::simple("wide").key("description", &format!("'{description}'"))]);
    assert_eq!(crate::Maintainer::entry(&world, "wide")["description"], description);
}

#[test]
fn a_manifest_with_every_key_gets_one_error_for_a_root_command_outside_the_table() {
    let manifest = |root_commands: &str| {
        format!(
            r#"name = "postgres"
kind = "chores"
version = "1.0.0"
description = "Looks after PostgreSQL"
min_aromba = "0.1.38" # a comment
needs = ["pg_dump", "psql"]

[weight]
disk_mb = 0.2
ram_mb = 0

[permissions]
paths_read = ["/var/lib/postgresql/*/main/postgresql.conf", "/etc/postgresql"]
paths_write = ["/var/lib/aromba-backups/postgres"]
root_commands = [{root_commands}]
network = false
hosts = []
asks = ["systemctl is-active postgresql"]

[suggest]
when = ["binary:postgres", "port:5432", "container:postgres"]
"#
        )
    };
    let world = World::with_keys();
    world.add(&Draft::new("postgres").file("skill.toml", manifest("")));
    world.publish(&["lint", "skills/postgres"]).ok();

    world.add(&Draft::new("postgres").file("skill.toml", manifest("\"/usr/bin/pg_dump\"")));
    let ran = world.publish(&["lint", "skills/postgres", "--json"]).refused("lint-failed");
    assert_eq!(rules(&ran, "error"), ["root-command-not-allowed"]);
    let report = ran.json();
    let error = items(&report["problems"]).iter().find(|problem| problem["severity"] == "error").unwrap();
    assert_eq!((&error["line"], &error["column"]), (&15.into(), &18.into()));
}

#[test]
fn the_official_skills_have_no_error() {
    let world = World::with_keys();
    world.publish(&["lint", project().join("skills").to_str().unwrap()]).ok();
}
