//! The catalogs that these tests look at. Each is built once for all who use it at the same time.

use std::sync::{Arc, Mutex, Weak};

use aromba_catalog::Digest;
use aromba_tests::{Draft, World, write};

/// Would make an element, an attribute or a template's value wherever it is not kept as text.
pub const MARKUP: &str = "\"'><script>alert(1)</script><img src=x onerror=alert(1)>{{ 7 * 7 }}&amp;";

/// A `static` is never dropped, so it holds the folder only while a test does.
fn shared(slot: &Mutex<Weak<World>>, make: fn() -> World) -> Arc<World> {
    let mut slot = slot.lock().unwrap();
    let world = slot.upgrade().unwrap_or_else(|| Arc::new(make()));
    *slot = Arc::downgrade(&world);
    world
}

pub fn official() -> Arc<World> {
    static SLOT: Mutex<Weak<World>> = Mutex::new(Weak::new());
    shared(&SLOT, || World::official(&[]))
}

/// Every kind of skill and of history, with no base URL.
pub fn varied() -> Arc<World> {
    static SLOT: Mutex<Weak<World>> = Mutex::new(Weak::new());
    shared(&SLOT, || {
        let world = World::with_keys();
        let first = [Draft::simple("ship"), Draft::simple("faulty"), Draft::simple("stale")];
        first.iter().chain(&other_kinds()).for_each(|draft| world.add(draft));
        world.build(&["--now", "2027-01-01"]).ok();

        world.publish(&["rotate", "--sign-with", "secrets/root.key", "--now", "2027-01-02"]).ok();
        [ship(), Draft::simple("faulty").version("1.0.1"), hostile()].iter().for_each(|draft| world.add(draft));
        world.build(&["--now", "2027-01-02"]).ok();

        let withdraw = |how, name, version, reason| {
            format!("[[{how}]]\nname = '{name}'\nversion = '{version}'\nreason = '''{reason}'''\n")
        };
        let settings = [
            withdraw("revoked", "faulty", "1.0.1", "It deletes the wrong folder"),
            withdraw("yanked", "stale", "1.0.0", "Nobody maintains it"),
            withdraw("revoked", "ship", "1.0.0", MARKUP),
        ];
        write(world.path("skills/catalog.toml"), format!("title = '''Tests {MARKUP}'''\n{}", settings.concat()));
        world.build(&["--now", "2027-01-03"]).ok();
        world
    })
}

fn ship() -> Draft {
    let header = "schedule = 'nightly'\ntimeout = '30m'\neach = 'folder'\nasks = ['systemctl is-active {unit}']\n\
        requests = ['/usr/bin/systemctl restart {unit}']\n[params]\n\
        folder = { type = 'path', about = 'The checkout' }\nunit = { type = 'string', default = 'web' }";
    let permissions = "paths_read = ['/etc/nginx']\npaths_write = ['/srv']\nnetwork = true\nhosts = ['git.invalid']\n\
        root_commands = ['/usr/bin/systemctl']\nasks = ['systemctl is-active {unit}']";
    let readme = "# Ship\n\nSee [the script](chores/deploy.sh), [the limits](#limits), [nothing](gone.md) and \
        [no heading](#gone).\n\n#### Limits\n\n| | Most |\n|---|---|\n| Runs | One |\n\n```sh\necho \"$HOME\"\n```\n";
    Draft::new("ship")
        .version("1.1.0")
        .key("description", "'Deploys a branch and restarts its service'")
        .key("needs", "['sh|bash']")
        .key("tags", "['release']")
        .table("suggest", "when = ['port:3000']")
        .permissions(permissions)
        .chore("deploy", "red", header, "request /usr/bin/systemctl restart \"$P_UNIT\" || alert 'It failed'")
        .chore("tidy", "yellow", "after = 'deploy'", "true")
        .file("README.md", readme)
}

fn other_kinds() -> Vec<Draft> {
    let (program, model) = (Digest::of(b"program"), Digest::of(b"model"));
    let capability = format!(
        "binary = 'https://files.invalid/hear-{{arch}}'\nbinary_amd64 = '{program}'\nargs = ['{{model}}', '{{input}}']\n\
         model = 'https://files.invalid/model'\nmodel_sha256 = '{model}'\nmodel_mb = 141"
    );
    let argument = r#"{"state": {"type": "string", "enum": ["open", "shut"], "description": "Which tickets"}}"#;
    vec![
        Draft::simple("sweep").permissions("paths_write = ['/var/cache/sweep']").community(),
        Draft::knowledge("guide", "ports", "\u{feff}# Ports\r\n\r\nThen [disks](disks.md).\r\n")
            .file("knowledge/disks.md", "# Disks\n"),
        Draft::new("hear")
            .key("kind", "'capability'")
            .table("weight", "disk_mb = 143\nram_mb = 300")
            .permissions("network = true")
            .table("capability", &capability),
        Draft::new("tickets")
            .key("kind", "'integration'")
            .key("secrets", "[{ name = 'token', about = 'A token that can only read' }]")
            .permissions("network = true")
            .tool("count", argument, "echo 0"),
        Draft::bundle("stack", &["ship", "guide", "sweep", "absent"]),
    ]
}

/// Has [`MARKUP`] in every field that takes it, and the worst that Markdown can do.
fn hostile() -> Draft {
    let (toml, long) = (format!("'''{MARKUP}'''"), "w".repeat(300));
    let json = serde_json::to_string(MARKUP).unwrap();
    let script = format!(
        "#!/bin/sh\n# /// chore\n# summary = {toml}\n# color = 'green'\n# [params]\n\
         # text = {{ type = 'string', default = {toml}, about = {toml} }}\n# ///\n\
         # </code></pre>{MARKUP}\necho 'a\u{202e}b\u{200b}c\u{1b}' {long}\n"
    );
    let readme = format!(
        "# {MARKUP}\n\n{MARKUP}\n\n<script>alert(1)</script>\n\n<iframe src=\"//other.invalid\"></iframe>\n\n\
         [one](javascript:alert(1)) [two](JaVaScRiPt&colon;alert(1)) [three](data:text/html,x) <javascript:alert(1)> \
         [four](//other.invalid) [five][ref] [web](https://other.invalid/\"onclick=\"alert(1))\n\n\
         ![a remote picture](https://other.invalid/a.png) ![a local one](../assets/icon.svg) \
         [![](https://other.invalid/badge.svg)](https://other.invalid/)\n\n\
         ```\"><script>\n{MARKUP} {long}\n```\n\n`{MARKUP}` {long}\n\n| A | B |\n|---|---|\n| {long} | x |\n\n\
         [ref]: vbscript:x\n"
    );
    Draft::new("hostile")
        .key("kind", "'integration'")
        .key("description", &format!("'''{MARKUP} \u{ffff} {long}'''"))
        .key("license", "'<script>'")
        .key("homepage", "'https://other.invalid/\"><script>alert(1)</script>'")
        .key("tags", "['\"><script>alert(1)</script>']")
        .key("secrets", &format!("[{{ name = 'token', about = {toml} }}]"))
        .permissions(&format!("paths_read = ['/srv/\"><img src=x>', '/srv/{}']", &long[..200]))
        .table("suggest", "when = ['path:/srv/<script>']")
        .tool("look", &format!(r#"{{"at": {{"type": "string", "description": {json}, "enum": [{json}]}}}}"#), "true")
        .file("chores/run.sh", script)
        .file("README.md", readme)
}

/// More skills than two pages of the list hold. Every tenth has the network.
pub fn long() -> World {
    let world = World::with_keys();
    let skill = |number: usize| {
        Draft::simple(&format!("skill-{number:03}")).permissions(&format!("network = {}", number.is_multiple_of(10)))
    };
    world.release(&(0..230).map(skill).collect::<Vec<_>>());
    world
}
