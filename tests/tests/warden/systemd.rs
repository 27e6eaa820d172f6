//! Timers, requests and undo under real systemd, in a container.

use aromba_tests::{Container, Draft, WebHost, World, eventually, require};
use serde_json::Value;

use crate::server::each;

fn site() -> Draft {
    let ship = "requests = ['/usr/bin/systemctl restart app']\nschedule = 'nightly'";
    Draft::new("site")
        .permissions("paths_write = ['/srv/app']\nroot_commands = ['/usr/bin/systemctl']")
        .chore("watch", "green", "schedule = '1m'\npaths_write = []\npaths_read = ['/srv/app']", WATCH)
        .chore("ship", "red", ship, "echo new > /srv/app/version && request /usr/bin/systemctl restart app")
}

const WATCH: &str = "[ ! -e /srv/app/ill ] || alert 'the app is ill'";

/// A service that notes which version it started with.
const APP: &str = r"mkdir /srv/app; echo old > /srv/app/version
    printf '[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=cp /srv/app/version /run/serving\n' \
        > /etc/systemd/system/app.service
    systemctl daemon-reload; systemctl start app";

fn boot() -> (World, Container) {
    let world = World::with_keys();
    world.release(&[site()]);
    let container = Container::boot(&world);
    container.sh(APP).ok();
    container.install("site");
    (world, container)
}

/// The units that systemd knows, and the files that it has for them.
fn traces(container: &Container) -> String {
    let script = "systemctl list-units --all --plain --no-legend 'aromba-site*'
        find /etc/systemd /run/systemd/system /var/lib/systemd -name '*aromba-site*'";
    container.sh(script).ok().stdout
}

#[test]
fn a_timer_alerts_and_clears_once_and_a_red_chore_waits_restarts_a_unit_and_is_undone() {
    require!("root", Container::image());
    let (world, container) = boot();
    let hook = container.in_network(|| WebHost::serve(world.path("nothing")));
    let heard = || {
        let notices = hook.take_requests().into_iter().map(|post| serde_json::from_slice::<Value>(&post.body).unwrap());
        Vec::from_iter(notices.map(|notice| notice["title"].as_str().unwrap().split_once(": ").unwrap().1.to_owned()))
    };
    container.verify(&["config", "notify", &hook.url()]).ok();
    // The drop-in spares the test its minutes. All else of the timer is as it was written.
    let sooner = "cd /etc/systemd/system; mkdir aromba-site_watch.timer.d; touch /srv/app/ill
        printf '[Timer]\\nOnCalendar=*:*:*\\n' > aromba-site_watch.timer.d/sooner.conf";
    container.sh(sooner).ok();
    container.verify(&["chore", "on", "site/watch"]).ok().never_says("cron");
    let receipts = |chore| container.verify(&["receipts", chore, "--json"]).ok().json()["receipts"].clone();
    let has_run_thrice =
        |status| each(&receipts("site/watch"), "/status").iter().filter(|it| *it == status).count() > 2;

    eventually("three runs alert", || has_run_thrice("alert"));
    assert_eq!(heard(), ["site/watch raised an alert"]);
    container.sh("rm /srv/app/ill").ok();
    eventually("three runs end well", || has_run_thrice("ok"));
    assert_eq!(heard(), ["site/watch has cleared an alert"]);

    container.verify(&["chore", "on", "site/ship"]).ok();
    container.sh("systemctl start aromba-site_ship.service; grep old /run/serving /srv/app/version").ok();
    assert_eq!(receipts("site/ship")[0]["status"], "waiting");
    assert_eq!(heard(), ["site/ship waits for approval"]);
    let run = container.verify(&["run", "site/ship", "--approve", "--json"]).ok().json();
    assert_eq!(heard(), ["site/ship no longer waits"]);
    assert_eq!(container.sh("cat /run/serving").stdout, "new\n");

    let undone = container.verify(&["undo", run["id"].as_str().unwrap(), "--yes"]).ok();
    undone.says("not taken back  /usr/bin/systemctl restart app");
    assert_eq!(container.sh("cat /run/serving /srv/app/version").stdout, "old\nold\n");
    let run = container.verify(&["run", "site/ship", "--approve", "--json"]).ok().json();
    container.verify(&["undo", run["id"].as_str().unwrap()]).ok().says("run `systemctl restart app`");
    assert_eq!(container.sh("cat /run/serving /srv/app/version").stdout, "new\nold\n");

    container.sh("rm -r /etc/systemd/system/aromba-site_watch.timer.d").ok();
    container.verify(&["remove", "site", "--yes"]).ok();
    eventually("the units are gone", || traces(&container).is_empty());
}

#[test]
fn timers_follow_the_settings_and_systemd_accepts_every_unit() {
    require!("root", Container::image());
    let (world, container) = boot();
    let show = |unit: &str| container.sh(&format!("systemctl show aromba-{unit}")).ok();
    container.sh("systemctl is-enabled aromba-refresh.timer; systemctl start aromba-refresh aromba-notify").ok();
    show("refresh.timer").says("ActiveState=active");
    assert_eq!(traces(&container), "");

    container.verify(&["chore", "on", "site/ship"]).ok();
    show("site_ship.service").says("TasksMax=1024").never_says("\nMemoryMax=infinity");
    let calendars = [("5m", "*:00/5:"), ("6h", "00/6:"), ("hourly", "* *:"), ("daily", " 08:"), ("weekly", "Sun ")];
    for (schedule, calendar) in calendars {
        container.verify(&["chore", "set", "site/ship", "--schedule", schedule]).ok();
        show("site_ship.timer").says("ActiveState=active").says("UnitFileState=enabled").says(calendar);
    }
    assert_eq!(container.sh("systemd-analyze verify /etc/systemd/system/aromba-* 2>&1").ok().stdout, "");

    for (stop, start) in [("disable site", "enable site"), ("chore off site", "chore on site/ship")] {
        container.sh(&format!("aromba-verify {stop}")).ok();
        eventually("the units are gone", || traces(&container).is_empty());
        container.sh(&format!("aromba-verify {start}; systemctl is-active aromba-site_ship.timer")).ok();
    }
    world.release(&[Draft::new("site").version("2.0.0").chore("other", "green", "schedule = '5m'", "")]);
    container.verify(&["refresh"]).ok();
    let offer = container.verify(&["show", "site", "--json"]).json();
    container.verify(&["update", "site", "--accept", offer["package"]["sha256"].as_str().unwrap()]).ok();
    eventually("the units are gone", || traces(&container).is_empty());

    let elsewhere = format!(
        "export AROMBA_PREFIX=/tmp/prefix; aromba-verify init catalog --trust {}
        aromba-verify install site --yes; aromba-verify chore on site",
        world.fingerprint()
    );
    container.sh(&elsewhere).ok().says("*/5 * * * * /usr/bin/aromba-verify --prefix /tmp/prefix run site/other");
    assert_eq!(traces(&container), "");

    let odd = r#"odd='/opt/100% $HOME; é'; mkdir "$odd"; cp /usr/bin/aromba-verify "$odd"
        "$odd/aromba-verify" chore on site; systemctl start aromba-site_other; aromba-verify receipts site/other"#;
    container.sh(odd).ok().says("site/other  ok");
}
