//! `check` and `serve`.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use aromba_tests::{Draft, WebHost, World, binary, write};

use crate::{Maintainer, items, released, text};

#[test]
fn check_names_every_file_that_is_missing_or_altered() {
    let world = released(&[Draft::simple("web"), Draft::simple("git")]);
    world.release(&[Draft::simple("web").version("1.1.0")]);
    let host = WebHost::serve(world.path("catalog"));
    let report = world.check(&host.url(), &[]).ok().json();
    assert_eq!([&report["skills"], &report["packages"]], [2, 3]);

    let package = |entry: &serde_json::Value, ending: &str| {
        world.path(format!("catalog/{}{ending}", text(&entry["package"]["url"])))
    };
    write(package(&world.entry("git"), ""), "other");
    write(package(&world.entry("web"), ".minisig"), "other");
    fs::remove_file(package(&world.history("web")[0], "")).unwrap();
    fs::remove_file(world.path("catalog/web/index.html")).unwrap();
    let report = world.check(&host.url(), &[]).refused("digest-mismatch").json();
    let codes = Vec::from_iter(items(&report["failures"]).iter().map(|failure| text(&failure["code"])));
    assert_eq!(codes, ["digest-mismatch", "signature-stale", "catalog-file-missing", "page-missing"]);
    world.declines(&["check", &host.url(), "--trust", &"0".repeat(64)], "wrong-fingerprint");
}

#[test]
fn check_and_build_warn_before_anything_expires() {
    let world = released(&[Draft::simple("web")]);
    world.check("catalog", &["--expires-within", "29"]).ok();
    world.check("catalog", &["--expires-within", "31"]).refused("index-expires-soon");
    world
        .check("catalog", &["--now", &(jiff::Timestamp::now().as_second() + 31 * 86400).to_string()])
        .refused("index-expired");

    world.publish(&["rotate", "--sign-with", "secrets/root.key", "--valid-days", "10"]).ok();
    world.build(&[]).ok().says("the root expires at");
    world.check("catalog", &["--expires-within", "14"]).refused("root-expires-soon");
}

struct Preview {
    child: Child,
    url: String,
}

impl Preview {
    fn start(world: &World) -> Self {
        let mut command = world.command(binary("aromba-publish"));
        command.args(["serve", "catalog", "--port", "0"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, url }
    }

    /// The whole answer to a request whose target is sent just as it is written.
    fn ask(&self, request: &str) -> String {
        let mut stream = TcpStream::connect(self.url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
        write!(stream, "{request} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        String::from_utf8_lossy(&answer).into()
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn serve_is_a_static_host_on_loopback() {
    let world = released(&[Draft::simple("web")]);
    let preview = Preview::start(&world);
    assert!(preview.url.starts_with("http://127.0.0.1:"));
    world.check(&preview.url, &[]).ok();
    world.init(&preview.url).ok();
    world.install("web");

    let page = preview.ask("GET /web/?q=1");
    assert!(page.starts_with("HTTP/1.1 200") && page.contains("text/html; charset=utf-8"), "{page}");
    assert!(preview.ask("GET //web").contains("Location: /web/\r\n"));
    assert!(preview.ask("GET /nothing").starts_with("HTTP/1.1 404"));
    assert!(preview.ask("POST /index.json").starts_with("HTTP/1.1 405"));
    let port = preview.url.trim_end_matches('/').rsplit(':').next().unwrap();
    world.declines(&["serve", "catalog", "--port", port], "port-unusable");
}

#[test]
fn serve_gives_nothing_outside_the_catalog() {
    let world = released(&[Draft::simple("web")]);
    world.declines(&["serve", "."], "not-a-catalog");
    std::os::unix::fs::symlink("../secrets", world.path("catalog/door")).unwrap();
    let preview = Preview::start(&world);
    let absolute = world.path("secrets/root.key").display().to_string().replace('/', "%2F");
    for target in ["../secrets/root.key", "%2e%2e%2fsecrets/root.key", "door/root.key", &absolute, "%00"] {
        let answer = preview.ask(&format!("GET /{target}"));
        assert!(answer.starts_with("HTTP/1.1 404") && !answer.contains("untrusted comment"), "{target}: {answer}");
    }
}
