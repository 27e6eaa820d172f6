use aromba_tests::require;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::engine::{Engine, container};

fn exited(name: &str, code: u8, policy: &str, hours_ago: i64) -> Value {
    let mut container = container(name, "exited", &format!("Exited ({code}) {hours_ago} hours ago"));
    container["State"]["ExitCode"] = json!(code);
    container["State"]["FinishedAt"] = json!((Timestamp::now() - SignedDuration::from_hours(hours_ago)).to_string());
    container["HostConfig"]["RestartPolicy"]["Name"] = json!(policy);
    container
}

#[test]
fn containers_that_are_down_restarting_or_killed_are_told_from_those_that_just_ended() {
    require!("docker");
    let server = server!();
    let engine = Engine::start(&server, "docker");
    server.quiet("docker/containers").says("no containers");

    let mut web = container("web", "running", "Up 3 days");
    web["RestartCount"] = json!(2);
    let ended = [exited("migration", 0, "no", 2), exited("stopped", 137, "", 2), exited("try", 1, "no", 100)];
    engine.set_containers(&[&ended[..], &[web.clone()]].concat());
    server.quiet("docker/containers").says("web: Up 3 days").never_says("not-for-chores");

    web["RestartCount"] = json!(5);
    let mut hungry = exited("hungry", 137, "no", 2);
    hungry["State"]["OOMKilled"] = json!(true);
    engine.set_containers(&[
        web,
        hungry,
        exited("db", 0, "unless-stopped", 100),
        exited("crashed", 1, "no", 2),
        container("loop", "restarting", "Restarting (1) 2 seconds ago"),
        container("sick", "running", "Up 2 hours (unhealthy)"),
    ]);
    server
        .alerts("docker/containers", 6)
        .says("web is restarting: 5 restarts so far")
        .says("hungry had a process killed by the kernel")
        .says("db is down")
        .says("crashed is down (Exited (1) 2 hours ago)")
        .says("loop is restarting")
        .says("sick fails its own health check");
    server.set("docker/containers", &["ignore=db"]);
    server.alerts("docker/containers", 4).never_says("db is down").never_says("web is");

    server.sh("rm /run/docker.sock").ok();
    for chore in ["containers", "log-errors", "log-sizes", "orphan-volumes"] {
        server.blind(&format!("docker/{chore}")).says("docker.sock");
    }
    assert_eq!(engine.state.lock().unwrap().changes, [""; 0]);
}

#[test]
fn errors_in_a_log_alert_while_new_ones_come() {
    require!("docker");
    let server = server!();
    let engine = Engine::start(&server, "docker");
    let mut lines: Vec<&str> = Vec::new();
    let mut log = |more: &[&'static str]| {
        lines.extend(more);
        let mut bot = container("bot", "running", "Up 2 hours");
        bot["Log"] = json!(lines);
        engine.set_containers(&[bot]);
    };
    log(&["GET /error.html 200", "done error=nil", "{\"error\":null}", "0 errors", "ERROR: once"]);
    server.quiet("docker/log-errors").says("bot has 1 error in");

    log(&["[error] a", "panic: b", "level=fatal c", "java.io.IOException: d", "TypeError: it's $(newest)", "fine"]);
    server.alerts("docker/log-errors", 1).says("6 errors in its last 200 lines, against 1").says("it's $(newest)");
    server.quiet("docker/log-errors").says("against 6");

    for _ in 0..2 {
        log(&["Error: again"; 200]);
        server.alerts("docker/log-errors", 1).says("200 errors");
    }
}

#[test]
fn large_logs_and_orphan_volumes_are_reported_and_left() {
    require!("docker");
    let server = server!();
    let engine = Engine::start(&server, "docker");
    engine.set_containers(&[container("web", "running", "Up 2 hours")]);
    server.blind("docker/log-sizes").says("the log of web");
    server.write("/var/lib/docker/containers/web/web-json.log", "{}\n");
    server.quiet("docker/log-sizes").says("The log of web takes 3 B");
    server.sh("cd /var/lib/docker/containers/web; truncate -s 1G web-json.log web-json.log.1").ok();
    server.alerts("docker/log-sizes", 1).says("takes 2.0 GiB").says("max-size");

    server.quiet("docker/orphan-volumes").says("No volume");
    engine.state.lock().unwrap().volumes = vec![("old_db", 3 << 30), ("scratch", 0)];
    server.alerts("docker/orphan-volumes", 1).says("2 volumes, of 3.0 GiB in all: old_db, scratch");
    assert_eq!(engine.state.lock().unwrap().changes, [""; 0]);
}

#[test]
fn only_what_is_past_its_threshold_is_pruned() {
    require!("docker");
    let server = server!();
    let engine = Engine::start(&server, "docker-clean");
    let changes = || std::mem::take(&mut engine.state.lock().unwrap().changes);
    engine.state.lock().unwrap().images = vec![600 << 20];
    server.quiet("docker-clean/prune").says("Dangling images: 600 MiB, left alone").says("Build cache: 0 B, left");
    assert_eq!(changes(), [""; 0]);

    engine.state.lock().unwrap().images.push(936 << 20);
    server.quiet("docker-clean/prune").says("Dangling images: pruned, freed 1.5 GiB");
    assert_eq!(changes(), ["/v1.43/images/prune?filters=%7B%22dangling%22%3A%7B%22true%22%3Atrue%7D%7D"]);

    engine.state.lock().unwrap().build_cache = 5 << 30;
    server.quiet("docker-clean/prune").says("Build cache: pruned, freed 5.0 GiB");
    let pruned = changes();
    assert!(matches!(&pruned[..], [url] if url.contains("/build/prune") && !url.contains("all=")), "{pruned:?}");
}
