//! The watchers of `system`.

use crate::server::Server;

#[test]
fn a_file_system_that_runs_out_of_space_or_inodes_is_named() {
    let server = server!("system");
    // The machine that runs the tests lends these, and may be full itself.
    server.set("system/disk-space", &["ignore=/world", "ignore=/usr/bin/aromba-verify", "ignore=/run/host/os-release"]);
    server.sh(r#"mkdir "/mnt/it's 100% mine"; mount -t tmpfs -o size=10m,nr_inodes=50 disk /mnt/it*"#).ok();
    server.quiet("system/disk-space").says("/mnt/it's 100% mine is 0% full, with 10 MiB left");

    server.sh("cd /mnt/it*; head -c 9728K /dev/zero >big").ok();
    let alert = server.alerts("system/disk-space", 1).says("/mnt/it's 100% mine is 95% full, with 512 KiB left");
    server.sh(alert.stdout.split('`').nth(1).unwrap()).says("9.5M");

    server.sh("cd /mnt/it*; rm big; touch $(seq 47)").ok();
    server.alerts("system/disk-space", 1).says("96% of its inodes, and has room for 2 more files");
}

#[test]
fn memory_and_swap_that_run_low_alert_with_the_largest_processes() {
    let server = server!("system");
    server.quiet("system/memory-pressure").says("available");
    server.set_memory(600, 900);
    server.quiet("system/memory-pressure").says("Memory is 40% used").says("Swap is 10% used");
    server.set_memory(50, 900);
    server.alerts("system/memory-pressure", 1).says("95% used, with 50 MiB of 1000 MiB available").says("systemd");
    server.set_memory(600, 100);
    server.alerts("system/memory-pressure", 1).says("Swap is 90% used");
}

#[test]
fn a_load_that_lasts_alerts_and_a_spike_does_not() {
    let server = server!("system");
    server.write_proc("loadavg", "900.00 20.00 0.50 3/100 42\n");
    server.quiet("system/cpu-load").says("is 0.50, on");
    server.write_proc("loadavg", "900.00 900.00 900.25 3/100 42\n");
    server.alerts("system/cpu-load", 1).says("is 900.25, on").says("`top`");
}

fn log_in(server: &Server, password: &str, times: usize) {
    server
        .sh(&format!(
            "printf '#!/bin/sh\\necho {password}\\n' >/root/askpass; chmod +x /root/askpass
        export SSH_ASKPASS=/root/askpass SSH_ASKPASS_REQUIRE=force
        ssh -o StrictHostKeyChecking=no -o NumberOfPasswordPrompts={times} ann@127.0.0.1 true || true"
        ))
        .ok();
}

#[test]
fn guessed_passwords_alert_and_so_does_the_guess_that_works() {
    let server = server!("system");
    // PAM would make each wrong password wait for seconds.
    server.write("/etc/ssh/sshd_config.d/test.conf", "UsePAM no\nMaxAuthTries 20\n");
    server.sh("useradd -p $(openssl passwd -6 right) ann; systemctl start ssh").ok();
    server.set("system/failed-logins", &["failures=10"]);
    log_in(&server, "right", 1);
    server.quiet("system/failed-logins").says("0 wrong passwords");

    log_in(&server, "wrong", 10);
    server.wait_until("[ $(journalctl -t sshd | grep -c 'Failed password') = 10 ]");
    server
        .alerts("system/failed-logins", 2)
        .says("10 wrong passwords")
        .says("from 127.0.0.1 (10)")
        .says("127.0.0.1 logged in as ann");
    server.set("system/failed-logins", &["guesses=11"]);
    server.alerts("system/failed-logins", 1).never_says("logged in");
}

#[test]
fn a_server_without_a_journal_is_not_called_healthy() {
    let server = server!("system");
    server.write("/etc/systemd/journald.conf", "[Journal]\nStorage=none\n");
    server.sh("systemctl restart systemd-journald; rm -rf /var/log/journal /run/log/journal").ok();
    server.blind("system/failed-logins").says("keeps no journal");
}

#[test]
fn services_that_fail_flap_or_are_missing_are_named() {
    let server = server!("system");
    server.quiet("system/failed-services").says("0 units failed");

    server.sh("systemd-run --unit=flaps -p Restart=always -p RestartSec=1h false").ok();
    server.wait_until("systemctl show flaps | grep -x SubState=auto-restart");
    server.quiet("system/failed-services").says("1 restarting");

    server.sh("systemd-run --unit=broken --wait false").exits(1);
    server.set("system/failed-services", &["services=cron", "services=dbus"]);
    server
        .alerts("system/failed-services", 3)
        .says("broken.service has failed. See why with `journalctl -e -u broken.service`")
        .says("flaps.service was waiting to restart")
        .says("cron.service should run, and is inactive");

    server.set("system/failed-services", &["services=dbus", "ignore=broken.service", "ignore=flaps.service"]);
    server.quiet("system/failed-services").says("dbus is active");
}

#[test]
fn a_service_that_is_up_at_each_check_and_crashes_between_them_is_named() {
    let server = server!("system");
    let chore = "system/failed-services";
    server.sh("systemd-run --unit=app -p Restart=always -p StartLimitBurst=0 sleep 1h").ok();
    let crash = |counts: std::ops::RangeInclusive<u32>| {
        for count in counts {
            server.sh("systemctl kill -s KILL app").ok();
            server.wait_until(&format!("systemctl show app | grep -x NRestarts={count}; systemctl is-active app"));
        }
    };
    // Nobody knows how long ago these were.
    crash(1..=3);
    server.quiet(chore);
    crash(4..=6);
    server.alerts(chore, 1).says("app.service keeps restarting: 3 times since the last check");
    server.quiet(chore);
    crash(7..=7);
    server.quiet(chore);
    crash(8..=8);
    server.alerts(chore, 1).says("app.service keeps restarting: it had done so at two checks in a row");
}

#[test]
fn a_reboot_is_due_for_a_flag_or_a_newer_kernel_of_the_same_flavour() {
    let server = server!("system");
    server.sh("cd /lib; mkdir -p modules/$(uname -r)/kernel modules/99.0.0-1-other/kernel").ok();
    server.quiet("system/reboot-required").says("No reboot is due");

    server.sh("touch -d '3 days ago' /run/reboot-required").ok();
    server.alerts("system/reboot-required", 1).says("asked for a reboot 3 days ago");

    server.sh("rm /run/reboot-required; mkdir -p /lib/modules/9$(uname -r)/kernel").ok();
    server.alerts("system/reboot-required", 1).says("Kernel 9").says("still runs");
}

/// A container cannot set the kernel's clock, so `timedatectl`'s real answer is edited in that one line.
#[test]
fn a_clock_that_is_not_synchronized_gets_its_fix() {
    let server = server!("system");
    let say = |synchronized| {
        let edit = format!("s/^NTPSynchronized=.*/NTPSynchronized={synchronized}/");
        server.write("/usr/local/bin/timedatectl", &format!("#!/bin/sh\n/usr/bin/timedatectl \"$@\" | sed '{edit}'\n"));
        server.sh("chmod +x /usr/local/bin/timedatectl").ok();
    };
    say("no");
    server.alerts("system/time-sync", 1).says("not synchronized").says("`timedatectl set-ntp true`");
    say("yes");
    server.quiet("system/time-sync").says("is synchronized");

    server.sh("rm /usr/local/bin/timedatectl; systemctl mask --now systemd-timedated").ok();
    server.blind("system/time-sync").says("the clock");
}

#[test]
fn a_warning_beside_an_answer_is_not_read_as_part_of_it() {
    let server = server!("system");
    for program in ["nproc", "systemctl"] {
        let path = format!("/usr/local/bin/{program}");
        server.write(&path, &format!("#!/bin/sh\necho 'A warning' >&2; exec /usr/bin/{program} \"$@\"\n"));
        server.sh(&format!("chmod +x {path}")).ok();
    }
    server.write_proc("loadavg", "0.50 0.50 0.50 3/100 42\n");
    server.quiet("system/cpu-load").says("is 0.50, on").never_says("warning");
    server.set("system/failed-services", &["services=dbus"]);
    server.quiet("system/failed-services").says("dbus is active");
}
