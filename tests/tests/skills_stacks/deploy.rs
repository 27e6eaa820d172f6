use aromba_tests::{Answer, Tree, WebHost, tree};
use base64::prelude::*;

use crate::server::Server;

const SHIP: &str = "deploy/ship";
const APP: &str = "/srv/my app";

/// `ada` owns a clone of the repository that `/var/work` pushes to, and the service `app` runs from it.
fn with_app(server: Server) -> Server {
    server.write("/var/work/.gitignore", "node_modules\nbuilt\n.env\n");
    server.write("/var/work/serve.sh", "echo one >/run/serving; exec sleep 600\n");
    server.write(
        "/etc/systemd/system/app.service",
        &format!("[Service]\nWorkingDirectory={APP}\nExecStart=sh serve.sh\n"),
    );
    server.sh_in("/var/work", "git init -q; git add .; git commit -qm one; git update-server-info");
    server.start("/", "python3 -m http.server --bind 127.0.0.1 --directory /var/work/.git 8000");
    server.wait_until(&format!("git clone -q http://127.0.0.1:8000/ '{APP}'"));
    server.sh(&format!("chown -R ada: '{APP}'; systemctl start app")).ok();
    server.set(SHIP, &[&format!("folder={APP}"), "unit=app"]);
    server
}

fn push(server: &Server, script: &str) {
    server.sh_in("/var/work", &format!("{script}\ngit add .; git commit -qm next; git update-server-info"));
}

/// A commit that brings the dependency `pad`, a lockfile and a build.
fn push_package(server: &Server) {
    server.write("/var/work/package/package.json", r#"{"name": "pad", "version": "1.0.0"}"#);
    server.write(
        "/var/work/package.json",
        r#"{"scripts": {"build": "id -un >built"}, "dependencies": {"pad": "file:pad.tgz"}}"#,
    );
    push(server, "sed -i s/one/two/ serve.sh; tar -czf pad.tgz package; npm install --offline --no-audit");
}

fn main_pid(server: &Server) -> String {
    server.sh("systemctl show -p MainPID --value app").ok().stdout
}

fn work_tree(server: &Server) -> Tree {
    tree(&server.path(APP)).into_iter().filter(|(file, _)| !file.starts_with(".git")).collect()
}

#[test]
fn a_commit_is_installed_built_restarted_and_undone() {
    let server = with_app(server!("deploy"));
    let (before, pid) = (tree(&server.path(APP)), main_pid(&server));
    server.quiet(SHIP).says("Nothing to ship");
    assert_eq!(main_pid(&server), pid);

    push_package(&server);
    let shipped = server.once(SHIP).ok().says("Running npm ci").says("Running npm run build").says("Shipped 1 commit");
    server.wait_until("grep two /run/serving");
    assert_eq!(server.read(&format!("{APP}/built")), "ada\n");
    assert!(server.path(&format!("{APP}/node_modules/pad/package.json")).exists());
    assert_eq!(server.sh_in(APP, "find . ! -user ada").stdout, "");

    server.verify(&["undo", shipped.json()["id"].as_str().unwrap(), "--yes"]).ok();
    server.wait_until("grep one /run/serving");
    let mut undone = tree(&server.path(APP));
    undone.remove(std::path::Path::new(".git/FETCH_HEAD"));
    assert_eq!(undone, before);

    server.quiet(SHIP).says("Running npm ci");
    push(&server, "sed -i s/two/three/ serve.sh");
    server.quiet(SHIP).says("Running npm run build").never_says("npm ci");
    server.wait_until("grep three /run/serving");
}

#[test]
fn whatever_would_lose_work_stops_the_deploy_and_changes_nothing() {
    let server = with_app(server!("deploy"));
    push(&server, "sed -i s/one/two/ serve.sh; echo theirs >.env; git add -f .env");
    for (change, reason, back) in [
        ("echo fix >>serve.sh", "uncommitted changes: serve.sh", "git checkout -q ."),
        ("touch new", "uncommitted changes: new", "rm new"),
        ("git commit -qm fix --allow-empty", "not a fast-forward", "git reset -q HEAD^"),
        ("git switch -qc side", "is on side, not on main", "git switch -q main"),
        ("echo ours >.env", "would not fast-forward", "rm .env"),
    ] {
        server.sh_as("ada", &format!("cd '{APP}'; {change}"));
        let before = (work_tree(&server), main_pid(&server));
        server.fails(SHIP).says(reason).says("Nothing was shipped");
        assert_eq!((work_tree(&server), main_pid(&server)), before);
        server.sh_as("ada", &format!("cd '{APP}'; {back}"));
    }
    server.set(SHIP, &["unit=ap"]);
    server.fails(SHIP).says("no service ap");
    server.write("/home/ada/app/file", "");
    server.verify(&["chore", "set", SHIP, "folder=/home/ada/app", "--json"]).refused("bad-param");
}

#[test]
fn a_failed_build_restarts_nothing_and_the_next_run_takes_it_up() {
    let server = with_app(server!("deploy"));
    server.write("/var/work/package.json", r#"{"scripts": {"build": "cat .env"}}"#);
    push(&server, "sed -i s/one/two/ serve.sh");
    let pid = main_pid(&server);
    server.fails(SHIP).says("cat: .env: No such file").says("the service was not restarted");
    assert_eq!(main_pid(&server), pid);

    server.write(&format!("{APP}/.env"), "");
    server.quiet(SHIP).says("Shipped 1 commit");
    server.wait_until("grep two /run/serving");
}

#[test]
fn after_a_deploy_the_shipped_unit_is_named_first() {
    let server = with_app(server!("deploy"));
    server.set("deploy/health", &["settle=2"]);
    server.verify(&["chore", "on", "deploy"]).ok();
    server.verify(&["run", SHIP, "--approve"]).ok().says("app has stayed up");

    server.sh("for unit in another aromba-chore; do systemd-run --unit $unit --wait false || true; done").ok();
    push(&server, "echo 'echo no such module; exit 1' >serve.sh");
    let ran = server.verify(&["run", SHIP, "--approve"]).says("Shipped").says("no such module");
    let at = |text| ran.stdout.find(text).unwrap_or_else(|| panic!("no {text:?} in {ran}"));
    assert!(at("app is failed after the deploy") < at("these have failed: another.service. "));
}

#[test]
fn a_private_repository_is_fetched_with_the_skills_own_key_or_token() {
    let server = with_app(server!("deploy"));
    push(&server, "sed -i s/one/two/ serve.sh");
    server.sh_in(
        "/root/.ssh",
        "ssh-keygen -qt ed25519 -N '' -f /root/key; cp /root/key.pub authorized_keys; systemctl start ssh",
    );
    server.sh_as("ada", &format!("git -C '{APP}' remote set-url origin root@127.0.0.1:/var/work"));
    server.fails(SHIP).says("could not be fetched");
    server.give_secret("deploy", "ssh-key", &server.read("/root/key"));
    server.quiet(SHIP).says("Shipped 1 commit");

    push(&server, "sed -i s/two/three/ serve.sh");
    let host = server.in_network(|| WebHost::serve(server.path("/var/work/.git")));
    let expected = format!("Basic {}", BASE64_STANDARD.encode("x-access-token:a-read-only-token"));
    host.script(move |request, usual| match request.header("authorization") == Some(&expected) {
        true => usual,
        false => Answer::new(401, "").header("WWW-Authenticate", "Basic realm=git"),
    });
    server.sh_as("ada", &format!("git -C '{APP}' remote set-url origin {}", host.url()));
    server.fails(SHIP).says("could not be fetched");
    server.give_secret("deploy", "token", "a-read-only-token\n");
    server.quiet(SHIP).says("Shipped 1 commit");
}

#[test]
fn packages_that_a_failed_install_wiped_come_back_with_the_old_lockfile() {
    let server = with_app(server!("deploy"));
    let pad = server.path(&format!("{APP}/node_modules/pad/package.json"));
    push_package(&server);
    server.quiet(SHIP);
    let reset = format!(
        "git reset -q --hard HEAD^; git update-server-info; runuser -u ada -- git -C '{APP}' reset -q --hard HEAD^"
    );
    for take_back in ["git revert --no-edit HEAD; git update-server-info", &reset] {
        push(
            &server,
            "sed -i s/pad.tgz/gone.tgz/ package.json package-lock.json; sed -i /integrity/d package-lock.json
            sed -i '/resolved/s/,$//' package-lock.json",
        );
        server.fails(SHIP).says("`npm ci --no-audit --no-fund` failed");
        assert!(!pad.exists());
        server.sh_in("/var/work", take_back);
        server.quiet(SHIP).says("Running npm ci").says("restarted app");
        assert!(pad.exists());
    }
    server.quiet(SHIP).says("Nothing to ship");
}

/// Commits a new text to `/var/part`, which the app has as a submodule.
fn commit_part(server: &Server, text: &str) {
    server.sh_in(
        "/var/part",
        &format!("git init -q; echo {text} >text; git add .; git commit -qm {text}; git update-server-info"),
    );
}

#[test]
fn a_submodule_follows_its_commit_also_after_a_run_that_could_not_fetch_it() {
    let server = with_app(server!("deploy"));
    let text = format!("{APP}/part/text");
    commit_part(&server, "one");
    let host = server.in_network(|| WebHost::serve(server.path("/var/part/.git")));
    push(&server, &format!("git submodule -q add {} part", host.url()));
    server.quiet(SHIP).says("Shipped 1 commit");
    assert_eq!(server.read(&text), "one\n");

    commit_part(&server, "two");
    push(&server, "git -C part pull -q");
    server.sh("mv /var/part/.git/objects /var/part/away").ok();
    let pid = main_pid(&server);
    server.fails(SHIP).says("The submodules could not be updated");
    server.sh("mv /var/part/away /var/part/.git/objects").ok();
    for (change, back) in
        [("echo fix >text", "git checkout -q ."), ("git commit -qm fix --allow-empty", "git reset -q HEAD^")]
    {
        server.sh_as("ada", &format!("cd '{APP}/part'; {change}"));
        let before = work_tree(&server);
        server.fails(SHIP).says("uncommitted changes: part");
        assert_eq!((work_tree(&server), &main_pid(&server)), (before, &pid));
        server.sh_as("ada", &format!("cd '{APP}/part'; {back}"));
    }
    server.quiet(SHIP).says("Shipped 1 commit");
    assert_eq!(server.read(&text), "two\n");
    server.quiet(SHIP).says("Nothing to ship");
}

#[test]
fn a_submodule_on_another_host_does_not_get_the_token() {
    let server = with_app(server!("deploy"));
    server.give_secret("deploy", "token", "a-read-only-token");
    commit_part(&server, "one");
    let host = server.in_network(|| WebHost::serve(server.path("/var/part/.git")));
    push(&server, &format!("git submodule -q add {} part", host.url()));
    host.script(|request, usual| match request.header("authorization") {
        Some(_) => usual,
        None => Answer::new(401, "").header("WWW-Authenticate", "Basic realm=git"),
    });
    server.fails(SHIP).says("could not read Username").says("The submodules could not be updated");
    assert!(server.is_empty(&format!("{APP}/part")));
}

/// The stand-in puts its archive where Yarn 4 does, and names it in `.pnp.cjs`.
#[test]
fn the_archives_that_yarn_runs_the_app_from_stay_until_it_needs_them_no_more() {
    let server = with_app(server!("deploy"));
    server.write(
        "/usr/local/bin/yarn",
        r#"#!/bin/sh
        cache=${YARN_GLOBAL_FOLDER:-$HOME/.yarn/berry}/cache
        mkdir -p "$cache"; touch "$cache/$(cat yarn.lock)"; echo "$cache/$(cat yarn.lock)" >.pnp.cjs"#,
    );
    server.sh("chmod +x /usr/local/bin/yarn").ok();
    for archive in ["pad-1.zip", "pad-2.zip"] {
        push(&server, &format!("echo .pnp.cjs >>.gitignore; echo {archive} >yarn.lock"));
        server.quiet(SHIP).says("Running yarn install");
        assert_eq!(server.sh_in(APP, "find \"$PWD\" -name '*.zip'").stdout, server.read(&format!("{APP}/.pnp.cjs")));
    }
}
