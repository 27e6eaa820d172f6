use crate::server::Server;

const CHORE: &str = "cron/jobs";

/// Runs these lines of a crontab at once, as jobs of a boot, and waits for a text in cron's log.
fn run_jobs(server: &Server, jobs: &str, level: u8, last_words: &str) {
    server.write("/etc/cron.d/test", jobs);
    server.write("/etc/default/cron", &format!("EXTRA_OPTS='-L {level}'\n"));
    server.sh("rm -f /run/crond.reboot; systemctl restart cron").ok();
    server.wait_until(&format!("journalctl -t CRON | grep -F '{last_words}'; [ $(pgrep -cx cron) = 1 ]"));
}

#[test]
fn a_cron_that_is_off_or_logs_no_failures_is_not_called_healthy() {
    let server = server!("cron");
    server.alerts(CHORE, 1).says("cron is not running");
    server.sh("systemctl start cron").ok();
    let alert = server.alerts(CHORE, 1).says("Cannot see which jobs fail");
    server.follow(&alert.stdout);
    server.quiet(CHORE).says("0 failing jobs");
}

#[test]
fn a_failed_job_is_named_with_its_status_at_each_level_of_logging() {
    let server = server!("cron");
    run_jobs(&server, "@reboot nobody echo 'chatty (very)'\n", 13, "No MTA");
    server.quiet(CHORE).says("The output of `echo …` was thrown away 1 time");

    run_jobs(&server, "@reboot nobody true \"it's (a)\"; exit 3\n", 5, "status 3");
    let alert = server.alerts(CHORE, 1).says("`true …` failed 1 time in the last hour, with exit status 3");
    server.sh(alert.stdout.rsplit('`').nth(1).unwrap()).ok().says("true \"it's (a)\"; exit 3");

    run_jobs(&server, "@reboot root kill -9 $$\n", 15, "signal 9");
    server.alerts(CHORE, 2).says("`kill …` failed 1 time in the last hour, with signal 9");
}

#[test]
fn a_named_job_that_stops_starting_is_overdue() {
    let server = server!("cron");
    run_jobs(&server, "@reboot root true backup.sh\n", 5, "backup.sh");
    server.set(CHORE, &["job=backup.sh", "every=6"]);
    server.quiet(CHORE).says("The job `backup.sh` last started");

    server.sh("journalctl --rotate; rm /var/log/journal/*/*@*").ok();
    server.age_readings(1, 7);
    server.alerts(CHORE, 1).says("last started 7 hours ago, and should every 6 hours");

    server.set(CHORE, &["job=never.sh"]);
    server.quiet(CHORE).says("No job with `never.sh`");
    server.age_readings(1, 7);
    server.alerts(CHORE, 1).says("No job with `never.sh` in its command has started in 7 hours");
}

#[test]
fn no_password_in_a_jobs_line_reaches_an_alert_or_its_key() {
    let server = server!("cron");
    let jobs = [
        ("false -pS3cret shop", "false …"),
        ("false -u ada:S3cret", "false …"),
        ("false https://hooks.example.org/S3cret", "false …"),
        ("false example.org/S3cret/ping.php", "false …"),
        ("false S3cret", "false …"),
        ("PW='my S3cret one' false", "…"),
        (
            "cd /var/log; true && MYSQL_PWD=S3cret false dump.sh S3cret",
            "cd /var/log; true && MYSQL_PWD=… false dump.sh …",
        ),
    ];
    let lines = jobs.map(|(line, _)| format!("@reboot root {line}\n")).concat();
    run_jobs(&server, &format!("{lines}@reboot root echo S3cret\n"), 13, "No MTA");
    server.wait_until(&format!("[ $(journalctl -t CRON | grep -c 'status 1') = {} ]", jobs.len()));
    let alerts = server.alerts(CHORE, jobs.len()).stdout;
    for (_, shown) in jobs {
        assert!(alerts.contains(&format!("The cron job `{shown}` failed")), "no {shown} in {alerts}");
    }
    // A key that changed would announce the alert anew at each run.
    let raised = || server.once(CHORE).never_says("S3cret").json()["alerts"].clone();
    assert_eq!(raised(), raised());
}
