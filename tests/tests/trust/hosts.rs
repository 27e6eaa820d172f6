//! A chore with `hosts` reaches those and no others, with stock curl and git.

use aromba_tests::{Answer, Authority, Draft, Ran, WebHost, World, require, run, write};
use serde_json::json;
use tempfile::TempDir;

/// A folder with one file, `page`.
fn site() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("page"), "the real page\n");
    folder
}

/// Runs a script as a chore that may reach these hosts, and gives its receipt.
fn chore(hosts: &[String], script: &str) -> Ran {
    let permissions = format!("network = true\nhosts = {hosts:?}");
    let world = World::installed(&[Draft::new("caller").permissions(&permissions).chore("call", "green", "", script)]);
    world.verify(&["run", "caller/call", "--once", "--json"])
}

fn trusting(authority: &Authority) -> String {
    format!("echo '{}' >/tmp/ca.pem\nexport CURL_CA_BUNDLE=/tmp/ca.pem GIT_SSL_CAINFO=/tmp/ca.pem", authority.pem())
}

#[test]
fn curl_and_git_reach_a_named_host_over_http_and_https() {
    require!("curl", "/usr/bin/git");
    let (site, authority) = (site(), Authority::default());
    let commit = "git init -q && git add page && git -c user.name=a -c user.email=a@b.test commit -qm First";
    run(std::process::Command::new("sh")
        .args(["-c", &format!("{commit} && git update-server-info")])
        .current_dir(&site))
    .ok();
    let (plain, secure) = (WebHost::serve(site.path()), WebHost::serve_tls(site.path(), &authority));
    let by_name = format!("localhost:{}", secure.port());
    let script = format!(
        "set -e\n{}\nfor url in {} https://{by_name}; do\n\
         curl -fsS $url/page\ngit clone -q $url/.git /tmp/clone\ncat /tmp/clone/page\nrm -rf /tmp/clone\ndone",
        trusting(&authority),
        plain.url(),
    );
    let receipt = chore(&[plain.address(), by_name], &script).ok().json();
    assert_eq!((&receipt["output"], &receipt["refused_hosts"]), (&json!("the real page\n".repeat(4)), &json!([])));
}

#[test]
fn any_other_host_or_port_is_refused_and_named_in_the_receipt() {
    require!("curl", "/usr/bin/git");
    let site = site();
    let (named, other) = (WebHost::serve(site.path()), WebHost::serve(site.path()));
    let (elsewhere, address, alias) = (other.url(), other.address(), format!("localhost:{}", named.port()));
    named.script(move |_, _| Answer::redirect(&format!("{elsewhere}/page")));
    let script = format!(
        "curl -sS http://{address}/page\ncurl -sS https://{address}/page\ncurl -sSL {}/page\n\
         git ls-remote http://{address}/.git\ncurl -sS http://{alias}/page\n\
         curl -s --noproxy '*' http://{address}/page\necho \"past the proxy: $?\"",
        named.url()
    );
    let ran = chore(&[named.address()], &script).ok().says(&format!("{address} is refused")).says("past the proxy: 7");
    assert_eq!(ran.json()["refused_hosts"], json!([address, alias]));
    assert_eq!((named.take_requests().len(), other.take_requests().len()), (1, 0));
}

/// The resolver takes `127.1` for 127.0.0.1 without a lookup. Curl would too, so it is told the target word for word.
#[test]
fn a_named_host_that_resolves_to_a_private_address_is_refused_unless_that_is_named_too() {
    require!("curl");
    let site = site();
    let host = WebHost::serve(site.path());
    let (name, wildcard) = (format!("127.1:{}", host.port()), format!("*.1:{}", host.port()));
    let script = format!("curl -sS --request-target http://{name}/page {0}\ncurl -sS {0}/page", host.url());
    let receipt = chore(&[name.clone(), wildcard], &script).ok().json();
    assert_eq!(receipt["refused_hosts"], json!([name, host.address()]));
    assert!(host.take_requests().is_empty());
    assert_eq!(chore(&[name, host.address()], &script).ok().json()["output"], "the real page\n".repeat(2));
}

#[test]
fn each_request_arrives_whole_at_the_host_that_it_was_for() {
    require!("curl");
    let site = site();
    let (first, second) = (WebHost::serve(site.path()), WebHost::serve(site.path()));
    let script = format!(
        "head -c 300000 /dev/zero | curl -fsS -H 'Host: other.test' --data-binary @- {}/in {}/in",
        first.url(),
        second.url()
    );
    chore(&[first.address(), second.address()], &script).ok();
    for host in [first, second] {
        let [request] = &host.take_requests()[..] else { panic!("one request each") };
        let seen = (&*request.target, request.header("host"), request.header("proxy-connection"), request.body.len());
        assert_eq!(seen, ("/in", Some(&*host.address()), None, 300_000));
    }
}

#[test]
fn more_connections_than_the_limit_wait_their_turn() {
    require!("curl");
    let site = site();
    let host = WebHost::serve(site.path());
    let script = format!(
        "curl -fs -Z --parallel-immediate --parallel-max 100 '{}/page?[1-200]' 2>/dev/null | wc -l",
        host.url()
    );
    assert_eq!(chore(&[host.address()], &script).ok().json()["output"], "200\n");
}
