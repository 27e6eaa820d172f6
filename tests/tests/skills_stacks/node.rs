use aromba_tests::{require, tools, tree};

use crate::owner::ODD_NAMES;
use crate::server::Server;

const DEAD: &str = "node/dead-modules";
const CACHES: &str = "node/package-caches";

/// Has npm install one package into `/var/template`, which also fills root's cache.
fn install_template(server: &Server) {
    server.write("/var/template/package/package.json", r#"{"name": "pad", "version": "1.0.0"}"#);
    server.write("/var/template/package/index.js", "module.exports = 1");
    server.write("/var/template/package.json", r#"{"dependencies": {"pad": "file:pad.tgz"}}"#);
    server.sh_in("/var/template", "tar -czf pad.tgz package; npm install --offline --no-audit");
}

fn old_project(server: &Server, folder: &str, script: &str) {
    server.sh_in(folder, &format!("cp -a /var/template/. .\n{script}"));
    server.age(folder, 200);
}

#[test]
fn only_the_modules_of_a_dead_project_that_can_be_rebuilt_are_taken() {
    let server = server!("node");
    install_template(&server);
    let dead = ODD_NAMES.map(|name| format!("/srv/old-{name}"));
    dead.iter().for_each(|folder| old_project(&server, folder, ""));
    old_project(&server, "/home/ada/code/toy", "");
    for name in
        ["edited", "read", "worked-in", "started", "service", "cron", "patched", "patched-first", "served", "mono/web"]
    {
        old_project(&server, &format!("/srv/{name}"), "");
    }
    old_project(&server, "/srv/unlocked", "rm package-lock.json");
    old_project(&server, "/srv/tracked", "git init -q; git add .");
    old_project(&server, "/srv/composed", "touch compose.yaml");
    old_project(&server, "/srv/linked", "rm -r node_modules; ln -s ../edited/node_modules .");
    server.sh_in(
        "/srv",
        "touch edited/package.json mono/README; touch -a read/node_modules/pad/index.js
        touch -d '150 days ago' patched/node_modules/pad/index.js patched-first/node_modules/pad/index.js
        touch -d '120 days ago' patched-first/node_modules/.package-lock.json
        echo ':80 { root * /srv/served }' >/etc/caddy/Caddyfile
        printf '[Service]\\nWorkingDirectory=/srv/service\\n' >/etc/systemd/system/stopped.service
        echo '@yearly node /srv/cron/report.js' | crontab -u ada -",
    );
    server.start("/srv/worked-in/package", "sleep 600");
    server.start("/", "sh -c 'sleep 600; :' /srv/started/index.js");
    server.wait_until("test $(pgrep -cx sleep) = 2");

    // Reading a file would make it look used.
    let list = "find /srv ! -path '/srv/old-*/node_modules/*' -printf '%p %y\\n' | sort";
    let before = server.sh(list).ok().stdout;
    server
        .quiet(DEAD)
        .says("Kept /srv/edited/node_modules: the project changed in the last 90 days")
        .says("Kept /srv/mono/web/node_modules: the project changed")
        .says("Kept /srv/read/node_modules: it was read")
        .says("Kept /srv/worked-in/node_modules: a process uses")
        .says("Kept /srv/started/node_modules: a process uses")
        .says("Kept /srv/service/node_modules: a service")
        .says("Kept /srv/cron/node_modules: a service, a scheduled job")
        .says("Kept /srv/patched/node_modules: a file in it was edited")
        .says("Kept /srv/patched-first/node_modules: a file in it was edited")
        .says("Kept /srv/served/node_modules: a service, a scheduled job or a web server")
        .says("Kept /srv/unlocked/node_modules: without package.json and a lockfile")
        .says("Kept /srv/tracked/node_modules: git tracks")
        .says("Kept /srv/composed/node_modules: a container")
        .says("Cleared /srv/old-two?lines/node_modules")
        .never_says("Freed 0 B");
    assert_eq!(server.sh(list).ok().stdout, before);
    assert!(dead.iter().all(|folder| server.is_empty(&format!("{folder}/node_modules"))));
    assert!(server.is_empty("/home/ada/code/toy/node_modules"));

    server.sh_in(&dead[0], "npm ci --offline --no-audit; node -e 'require(\"pad\")'");
    server.set(DEAD, &["days=0"]);
    server.fails(DEAD).says("`days` must be from 1");
}

#[test]
fn a_cache_goes_when_unused_or_large_and_never_while_it_is_busy() {
    let server = server!("node");
    server.quiet(CACHES).says("Freed 0 B");
    assert!(!server.path("/root/.npm").exists(), "a cache that was missing was made");

    install_template(&server);
    server.quiet(CACHES).says("Kept /root/.npm/_cacache: it was written in the last hour");
    server.age("/root/.npm", 2);
    server.quiet(CACHES).says("it is under 1024 MiB, and was used");

    server.set(CACHES, &["max_mb=0"]);
    server.sh("cp /usr/bin/sleep /var/npm").ok();
    server.start("/", "/var/npm 600");
    server.wait_until("pgrep -x npm");
    server.quiet(CACHES).says("its package manager is running");
    assert!(!server.is_empty("/root/.npm/_cacache"));
    server.sh("kill $(pgrep -x npm)").ok();
    server.wait_until("! pgrep -x npm");

    let store = "/home/ada/.local/share/pnpm/store/v10/files";
    server.sh_in(store, "mkdir 00; echo used >00/used; echo unused >00/unused; ln 00/used /home/ada/link");
    server.write("/home/ada/.cache/yarn/v6/npm-pad/index.js", "1");
    server.write("/home/ada/.yarn/berry/cache/pad.zip", "1");
    server.age("/home/ada", 40);
    server.quiet(CACHES).says("Cleared /root/.npm/_cacache");
    assert!(server.is_empty("/root/.npm/_cacache") && server.is_empty("/home/ada/.cache/yarn/v6"));
    assert_eq!(Vec::from_iter(tree(&server.path(store)).keys()), ["00/used"]);
    assert!(server.path("/home/ada/.yarn/berry/cache/pad.zip").exists());
}

#[test]
fn pm2_is_an_alert_when_an_app_crashes_is_given_up_or_the_daemon_dies() {
    require!(tools().join("pm2"));
    let server = server!("node");
    server.blind("node/pm2").says("no user runs it");
    server.copy_in(&tools().join("pm2"), "/var/pm2");
    let pm2 = |arguments: &str| server.sh_as("ada", &format!("/var/pm2/node_modules/.bin/pm2 {arguments} >/dev/null"));
    server.write("/srv/api.js", "setInterval(() => {}, 1000)");
    pm2("start /srv/api.js --name 'my api'");
    server.quiet("node/pm2").says("ada's pm2 runs");

    for starts in 2..=4 {
        server.sh("kill -KILL $(cat /home/ada/.pm2/pids/*)").ok();
        server.wait_until(&format!("test $(grep -c 'online$' /home/ada/.pm2/pm2.log) = {starts}"));
    }
    server.alerts("node/pm2", 1).says("ada's app my api crashed 3 times").says("`pm2 logs 0 --err`");
    server.quiet("node/pm2");

    server.write("/srv/broken.sh", "exit 1");
    pm2("start /srv/broken.sh --max-restarts 3");
    server.wait_until("grep -q errored /home/ada/.pm2/pm2.log");
    server.alerts("node/pm2", 1).says("broken crashed so often that pm2 gave up");
    server.alerts("node/pm2", 1);
    pm2("delete broken");
    server.quiet("node/pm2");

    server.write("/home/ada/.pm2/pm2.log", "");
    server.quiet("node/pm2");
    server.sh("kill -KILL $(cat /home/ada/.pm2/pm2.pid)").ok();
    server.wait_until("! pgrep ^PM2");
    server.alerts("node/pm2", 1).says("is gone");
}

#[test]
fn a_port_held_by_a_forgotten_process_is_an_alert_and_a_services_is_not() {
    let server = server!("node");
    server.quiet("node/ports").says("No Node process holds a port");
    server.write("/srv/listen.js", "require('net').createServer().listen(+process.argv[2])");
    server.sh("systemd-run --unit app node /srv/listen.js 3001").ok();
    server.start("/", "systemd-run --scope --unit session-7 node /srv/listen.js 3000");
    server.wait_until("test $(ss -Hltn | grep -c ':300[01] ') = 2");
    let today = server.sh("date '+%B %Y'").ok().stdout;
    server.quiet("node/ports").says("Port 3001 is taken by node").says("under app.service").says(today.trim());

    server.set("node/ports", &["days=0"]);
    server.follow(&server.alerts("node/ports", 1).says("Port 3000 is taken by node").stdout);
    server.wait_until("! ss -Hltn | grep :3000");
    server.quiet("node/ports");
}

#[test]
fn yarn_and_pnpm_count_as_running_under_nodes_name_and_a_large_store_is_pruned() {
    let server = server!("node");
    let (store, cache) = ("/root/.local/share/pnpm/store/v10/files", "/root/.cache/yarn/v6");
    server.sh_in(store, "mkdir 00; echo used >00/used; echo unused >00/unused; ln 00/used /root/link");
    server.write(&format!("{cache}/npm-pad/index.js"), "1");
    server.age("/root", 2);
    server.quiet(CACHES).says("Freed 0 B");

    server.set(CACHES, &["max_mb=0"]);
    for program in ["yarn-1.22.22.js", "pnpm.cjs"] {
        server.write(&format!("/var/{program}"), "setInterval(() => {}, 1000)");
        server.sh(&format!("systemd-run --unit {program} -p Type=exec node /var/{program} install")).ok();
    }
    let busy = |folder| format!("Kept {folder}: its package manager is running");
    server.quiet(CACHES).says(&busy(store)).says(&busy(cache)).says("Freed 0 B");

    server.sh("systemctl stop pnpm.cjs").ok();
    server.quiet(CACHES).says(&busy(cache));
    assert_eq!(Vec::from_iter(tree(&server.path(store)).keys()), ["00/used"]);
}
