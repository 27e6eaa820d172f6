//! The red chores of `system` that start services.

use crate::updates::with_archive;

#[test]
fn a_failed_service_is_restarted_and_a_failed_job_is_not_run_again() {
    let server = server!("system");
    server.quiet("system/restart-failed-services").says("No service has failed");

    server.write("/etc/systemd/system/app.service", "[Service]\nExecStart=sleep 1h\n");
    server.write("/etc/systemd/system/job.service", "[Service]\nType=oneshot\nExecStart=sh -c 'echo >>/ran; false'\n");
    server.sh("systemctl start app; ! systemctl start job; systemctl kill -s KILL app").ok();
    server.wait_until("systemctl is-failed app");
    server.verify(&["run", "system/restart-failed-services", "--once"]).exits(3);
    server.sh("systemctl is-failed app").ok();

    server.quiet("system/restart-failed-services").says("Restarted app.service").says("Left job.service alone");
    server.sh("systemctl is-active app; [ $(wc -l </ran) = 1 ]").ok();
}

#[test]
fn a_service_that_keeps_failing_is_given_up() {
    let server = server!("system");
    server.write("/etc/systemd/system/app.service", "[Service]\nType=notify\nExecStart=sh -c 'echo >>/ran; false'\n");
    server.sh("systemctl start app").exits(1);
    for _ in 0..3 {
        server.alerts("system/restart-failed-services", 1).says("app.service did not come back");
    }
    server.alerts("system/restart-failed-services", 1).says("after 3 restarts in a day");
    server.sh("[ $(wc -l </ran) = 4 ]").ok();
    server.set("system/restart-failed-services", &["restarts=4"]);
    server.alerts("system/restart-failed-services", 1).says("app.service did not come back");
}

#[test]
fn a_timers_job_is_not_run_again_whatever_its_type() {
    let server = server!("system");
    server.write("/etc/systemd/system/mailing.service", "[Service]\nExecStart=sh -c 'echo >>/ran; false'\n");
    server.write("/etc/systemd/system/weekly.timer", "[Timer]\nOnActiveSec=0\nAccuracySec=1ms\nUnit=mailing.service\n");
    server.sh("systemctl start weekly.timer").ok();
    server.wait_until("systemctl is-failed mailing");
    server.quiet("system/restart-failed-services").says("Left mailing.service alone, as it is no long-running");
    assert_eq!(server.sh("wc -l </ran").ok().stdout, "1\n");
}

#[test]
fn fail2ban_is_installed_and_called_working_only_once_it_guards_ssh() {
    let server = server!("system");
    with_archive(&server, "repack stable fail2ban; offer stable; dpkg --purge fail2ban");

    // Debian 12's package does not start as it comes.
    let alert = server.alerts("system/fail2ban-setup", 1).says("is installed, and does not guard ssh");
    server.sh(alert.stdout.split('`').nth(1).unwrap()).ok();
    server.wait_until("fail2ban-client status sshd");
    server.quiet("system/fail2ban-setup").says("fail2ban guards ssh, and has shut out 0 addresses");
    server.sh("systemctl is-enabled fail2ban").ok();
}
