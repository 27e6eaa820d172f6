use aromba_tests::{require, tools};

use crate::server::Server;

const SERVERS: &str = "python/app-servers";

fn with_packages(server: Server) -> Server {
    server.copy_in(&tools().join("python-servers"), "/var/packages");
    server.sh("echo /var/packages >/usr/lib/python3/dist-packages/more.pth").ok();
    server
}

#[test]
fn only_a_dead_environment_that_its_requirements_rebuild_is_taken() {
    require!(tools().join("python-servers"));
    let server = with_packages(server!("python"));
    server.sh_in(
        "/var/wheel",
        "mkdir left_pad-1.dist-info; echo 'def main(): pass' >left_pad.py
        printf '[console_scripts]\\npad = left_pad:main\\n' >left_pad-1.dist-info/entry_points.txt
        printf 'Metadata-Version: 2.1\\nName: left-pad\\nVersion: 1\\n' >left_pad-1.dist-info/METADATA
        printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n' >left_pad-1.dist-info/WHEEL
        for file in left_pad.py left_pad-1.dist-info/*; do
            echo $file,sha256=$(openssl sha256 -binary $file | basenc --base64url | tr -d =),$(wc -c <$file)
        done >RECORD; echo left_pad-1.dist-info/RECORD,, >>RECORD; mv RECORD left_pad-1.dist-info
        python3 -m zipfile -c left_pad-1-py3-none-any.whl left_pad*
        mkdir /var/template; cd /var/template; printf 'Left.Pad==1\\r\\n' >requirements.txt; python3 -m venv --without-pip .venv
        PYTHONPATH=/var/packages .venv/bin/python -m pip install -q --no-index -f /var/wheel -r requirements.txt",
    );
    for (name, script) in [
        ("old one", ""),
        // Debian's pip does not match its own digests.
        (
            "seeded",
            "cd .venv/lib/*/site-packages; mkdir pip-23.dist-info; touch pip.py
            printf 'pip.py,sha256=stale,9\\npip-23.dist-info/RECORD,,\\n' >pip-23.dist-info/RECORD",
        ),
        ("running", ""),
        ("by-hand", "echo flask >requirements.txt"),
        ("no-list", "rm requirements.txt"),
        ("mixed", "echo 'print(1)' >.venv/bot.py"),
        ("script", "echo 'print(1)' >.venv/bin/my-report.py"),
        ("activate", "echo 'export KEY=1' >>.venv/bin/activate"),
        // Its date is that of the last install.
        ("patched", "sed -i s/pass/1234/ .venv/lib/*/site-packages/left_pad.py"),
        ("named-so", "mv .venv venv; rm venv/pyvenv.cfg"),
    ] {
        server.sh_in(&format!("/srv/{name}"), &format!("cp -a /var/template/. .\n{script}"));
    }
    server.start("/", "/srv/running/.venv/bin/python -c 'import os, time; os.mkdir(\"/run/up\"); time.sleep(600)'");
    server.wait_until("test -d /run/up");
    server.age("/srv", 200);
    server.sh("touch -d '150 days ago' /srv/activate/.venv/bin/activate").ok();

    server
        .quiet("python/dead-venvs")
        .says("Cleared /srv/old one/.venv")
        .says("Cleared /srv/seeded/.venv")
        .says("Kept /srv/running/.venv: a process uses")
        .says("Kept /srv/by-hand/.venv: the project does not list left-pad")
        .says("Kept /srv/no-list/.venv: without requirements.txt")
        .says("Kept /srv/mixed/.venv: it holds files")
        .says("Kept /srv/script/.venv: it holds files that no installer put there, such as bin/my-report.py")
        .says("Kept /srv/activate/.venv: bin/activate was edited")
        .says("Kept /srv/patched/.venv: lib/python3.11/site-packages/left_pad.py was edited")
        .says("Kept /srv/named-so/venv: it is no virtual environment");
    assert!(server.is_empty("/srv/old one/.venv") && server.path("/usr/bin/python3.11").exists());
    assert_eq!(server.sh("find /srv -name left_pad.py | wc -l").ok().stdout, "8\n");
}

#[test]
fn pips_cache_goes_once_it_is_unused() {
    let server = server!("python");
    server.write("/home/ada/.cache/pip/http-v2/a/b/body", &"x".repeat(1 << 20));
    server.write("/home/ada/.cache/other/kept", "1");
    server.age("/home/ada", 10);
    server.quiet("python/pip-cache").says("Kept /home/ada/.cache/pip/http-v2").says("Freed 0 B");
    server.age("/home/ada", 40);
    server.write("/var/slow/pip.py", "import time; time.sleep(600)");
    server.sh("systemd-run --unit slow -p Type=exec -p WorkingDirectory=/var/slow python3 -m pip install pad").ok();
    server.quiet("python/pip-cache").says("its package manager is running").says("Freed 0 B");
    server.sh("systemctl stop slow").ok();
    server.quiet("python/pip-cache").says("Freed 1.0 MiB");
    assert!(server.is_empty("/home/ada/.cache/pip/http-v2") && server.path("/home/ada/.cache/other/kept").exists());
}

#[test]
fn a_missing_or_restarting_server_is_an_alert() {
    require!(tools().join("python-servers"));
    let server = with_packages(server!("python"));
    server.alerts(SERVERS, 1).says("Found 0 of 1");

    server.write("/srv/app.py", "def wsgi(_, start): pass\nasync def asgi(scope, receive, send): pass\n");
    server.sh("systemd-run --unit site -p WorkingDirectory=/srv python3 /var/packages/bin/gunicorn -w 2 app:wsgi").ok();
    server.sh("systemd-run --unit api -p WorkingDirectory=/srv python3 -m uvicorn --port 8001 app:asgi").ok();
    let workers = "pgrep -P $(systemctl show -p MainPID --value site)";
    let is_up = format!("test $({workers} | wc -l) = 2");
    server.wait_until(&is_up);
    server.set(SERVERS, &["expect=2", "young=1000"]);
    server.quiet(SERVERS).says("The server of site.service").says("with 2 workers").says("api.service");
    server.quiet(SERVERS);

    // One restart is a deploy.
    server.sh("systemctl restart site").ok();
    server.wait_until(&is_up);
    server.quiet(SERVERS);
    server.sh("systemctl restart site").ok();
    server.wait_until(&is_up);
    server.alerts(SERVERS, 1).says("site.service had just started at two runs in a row");

    server.sh("systemctl stop api").ok();
    server.alerts(SERVERS, 1).says("Found 1 of 2");

    server.set(SERVERS, &["expect=1", "young=4"]);
    server.start("/", &format!("sh -c 'while sleep 0.3; do kill -KILL $({workers}); done'"));
    server.wait_until("aromba-verify run python/app-servers --once | grep 'keeps losing its workers'");
}

#[test]
fn uvicorns_lost_workers_are_seen_beside_its_long_lived_helper() {
    require!(tools().join("python-servers"));
    let server = with_packages(server!("python"));
    server.write("/srv/app.py", "async def asgi(scope, receive, send): pass\n");
    server.sh("systemd-run --unit api -p WorkingDirectory=/srv python3 -m uvicorn --workers 2 app:asgi").ok();
    let workers = "pgrep -P $(systemctl show -p MainPID --value api) -f spawn_main";
    server.wait_until(&format!("test $({workers} | wc -l) = 2"));
    server.set(SERVERS, &["young=4"]);
    server.quiet(SERVERS).says("with 2 workers");
    server.start("/", &format!("sh -c 'while sleep 1; do kill -KILL $({workers}); done'"));
    server.wait_until("aromba-verify run python/app-servers --once | grep 'keeps losing its workers'");
}
