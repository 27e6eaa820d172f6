use crate::server::Server;

const CHORE: &str = "leaks/growth";
/// In the chore's readings: when a process began to grow.
const GROWING_SINCE: usize = 4;

/// Starts a process that takes 20 MiB more for each line that it is sent, and then counts up in a file.
fn start_hog(server: &Server) {
    let hog = "import itertools\nkept = []\nfor count in itertools.count():\n    kept.append(b'x' * (20 << 20))\n    \
               open(f'/run/grown{count}', 'w').close()\n    open('/run/grow').read()\n";
    server.write("/root/hog.py", hog);
    server.sh("mkfifo /run/grow; systemd-run python3 /root/hog.py").ok();
    server.wait_until("test -e /run/grown0");
}

fn grow(server: &Server, count: usize) {
    server.sh("echo >/run/grow").ok();
    server.wait_until(&format!("test -e /run/grown{count}"));
}

#[test]
fn six_hours_of_growth_alert_only_if_the_memory_will_not_last_a_day() {
    let server = server!("leaks");
    server.set_memory(100, 1000);
    start_hog(&server);
    server.quiet(CHORE).says("python3 (pid");

    server.age_readings(GROWING_SINCE, 2);
    grow(&server, 1);
    server.quiet(CHORE).says("an hour for 2 hours");

    server.age_readings(GROWING_SINCE, 4);
    grow(&server, 2);
    server.set_memory(900, 1000);
    server.quiet(CHORE).says("an hour for 6 hours");

    grow(&server, 3);
    server.set_memory(105, 1000);
    server
        .alerts(CHORE, 1)
        .says("python3")
        .says("MiB an hour for 6 hours")
        .says("105 MiB still available is gone in 10 hours");

    // It has levelled off.
    server.quiet(CHORE);
}
