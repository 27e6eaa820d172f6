//! What the cleanups of `system` take, and what they leave.

use crate::server::Server;

/// Every file, link and socket below a folder, sorted.
fn files(server: &Server, folder: &str) -> Vec<String> {
    let found = server.sh(&format!("find {folder} ! -type d -printf '%P\\0' | sort -z")).ok();
    found.stdout.split_terminator('\0').map(String::from).collect()
}

/// Starts a process that has this file open, or this folder as its own.
fn hold(server: &Server, path: &str) {
    let script = r#"if [ -d "$1" ]; then cd "$1"; else exec 3<"$1"; fi; systemd-notify --ready; exec sleep 1h"#;
    server.write("/root/hold", script);
    let start = ["-p", "Type=notify", "-p", "NotifyAccess=all", "sh", "/root/hold", path];
    aromba_tests::run(server.command("systemd-run").args(start)).ok();
}

#[test]
fn temp_cleanup_takes_dead_entries_whole_and_leaves_all_that_lives() {
    let server = server!("system");
    let dead = ["a b/c", "it's \"q\"", "-rf", "line\nbreak/x", "*", "größe"];
    let living = ["cwd/file", "half/old", "open\nfile", "open/deep/file", "password=x/file", "systemd-private-1/file"];
    for name in dead.iter().chain(&living) {
        server.write(&format!("/tmp/{name}"), &"x".repeat(4096));
    }
    server.write("/var/tmp/kept-longer", "x");
    server.write("/var/log/precious", "x");
    server
        .sh("cd /tmp; ln -s /var/log link; mkdir mount tmux-0; mount -t tmpfs data mount; touch mount/file
            python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind(\"tmux-0/default\")'
            find . -exec touch -h -d '1 year ago' {} +")
        .ok();
    // Their dates are old, as an unpacked archive's are, but they came just now.
    let before = files(&server, "/tmp");
    server.quiet("system/temp-cleanup").says("/tmp: deleted 0 files");
    for days in ["days=-1", "days=999999999999999999"] {
        server.set("system/temp-cleanup", &[days]);
        server.once("system/temp-cleanup").exits(1).says("`days` must be from 0");
    }
    assert_eq!(files(&server, "/tmp"), before);

    for path in ["cwd", "open\nfile", "open/deep/file", "password=x/file"] {
        hold(&server, &format!("/tmp/{path}"));
    }
    server.sh("touch -d tomorrow /tmp/half/new").ok();
    server.set("system/temp-cleanup", &["days=0"]);
    server.quiet("system/temp-cleanup").says("/tmp: deleted 7 files, freed 24 KiB");
    let mut left = [&living[..], &["half/new", "mount/file", "tmux-0/default"]].concat();
    left.sort_unstable();
    assert_eq!(files(&server, "/tmp"), left);
    server.sh("test -f /var/log/precious; test -f /var/tmp/kept-longer").ok();
}

#[test]
fn temp_cleanup_leaves_the_folder_that_aromba_itself_lives_in() {
    let server = server!();
    server.write("/tmp/try/notes", "x");
    server.write("/tmp/litter", "x");
    server
        .sh(&format!(
            "export AROMBA_PREFIX=/tmp/try/prefix
            aromba-verify init /world/catalog --trust {} --pin-file pin
            aromba-verify chore set system/temp-cleanup days=0
            aromba-verify run system/temp-cleanup --once
            aromba-verify verify; test -e /tmp/try/notes",
            server.world.fingerprint()
        ))
        .ok()
        .says("/tmp: deleted 1 file,");
}

#[test]
fn apts_cache_is_emptied_unless_apt_is_at_work() {
    let server = server!("system");
    server.write("/var/cache/apt/archives/tool_1%3a2_amd64.deb", &"x".repeat(1 << 20));
    server.write("/var/cache/apt/archives/lock", "");
    hold(&server, "/var/cache/apt/archives/lock");
    server.quiet("system/apt-cache-cleanup").says("apt is at work");
    assert_eq!(files(&server, "/var/cache/apt/archives").len(), 2);

    server.sh("systemctl stop 'run-*.service'").ok();
    server.quiet("system/apt-cache-cleanup").says("deleted 1 file, freed 1.0 MiB");
    assert_eq!(files(&server, "/var/cache/apt/archives"), ["lock"]);
}

#[test]
fn the_journal_loses_its_oldest_archives_and_stays_readable() {
    let server = server!("system");
    server
        .sh("for age in 40 20; do logger archived-$age; journalctl --sync; journalctl --rotate; done
            systemctl restart systemd-journald
            set -- /var/log/journal/*/system@*; touch -d '40 days ago' $1; touch -d '20 days ago' $2
            logger current; journalctl --sync")
        .ok();
    server.quiet("system/journal-cleanup").says("deleted 1 file,");
    server.sh("journalctl -o cat").never_says("archived-40").says("archived-20");

    server.set("system/journal-cleanup", &["megabytes=0"]);
    server.quiet("system/journal-cleanup").says("deleted 1 file,");
    server.sh("journalctl -o cat; journalctl --verify").ok().never_says("archived-20").says("current");

    // The folder's existence is what tells journald to keep a journal on disk.
    server.sh("journalctl --relinquish-var; rm -r /var/log/journal").ok();
    server.quiet("system/journal-cleanup").says("not kept on disk");
    server.sh("test ! -e /var/log/journal").ok();
}

#[test]
fn only_rotated_logs_that_are_old_and_closed_are_deleted() {
    let server = server!("system");
    let old = ["a b.log.3.gz", "-app.log.12", "app.log-20240101.gz", "line\nbreak.log.1"];
    let kept = ["10.0.0.3", "app.log", "app.log.1", "dump.tar.gz", "mysql-bin.000003", "open.log.1"];
    for name in old.iter().chain(&kept) {
        server.write(&format!("/var/log/app/{name}"), "x");
    }
    server.sh("cd /var/log/app; touch -d '100 days ago' ./*; touch -d '80 days ago' app.log.1").ok();
    hold(&server, "/var/log/app/open.log.1");
    server.quiet("system/old-log-cleanup").says("deleted 4 files, freed 16 KiB");
    assert_eq!(files(&server, "/var/log/app"), kept);
    server.quiet("system/old-log-cleanup").says("deleted 0 files, freed 0 B");
}

#[test]
fn a_file_that_cannot_be_deleted_fails_each_cleanup_and_the_others_still_go() {
    let server = server!("system");
    server.set("system/temp-cleanup", &["days=0"]);
    let journal = server.sh("printf %s /var/log/journal/*").ok().stdout;
    for (chore, pattern) in [
        ("system/temp-cleanup", "/tmp/N"),
        ("system/apt-cache-cleanup", "/var/cache/apt/archives/N.deb"),
        ("system/old-log-cleanup", "/var/log/app.log.N"),
        ("system/journal-cleanup", &format!("{journal}/system@N.journal")),
    ] {
        let [stuck, loose] = ["1", "2"].map(|number| pattern.replace('N', number));
        // Not even root can delete a mount point.
        server.sh(&format!("touch -d '1 year ago' {stuck} {loose}; mount --bind {stuck} {stuck}; sleep 1")).ok();
        server.once(chore).exits(1).says(&format!("cannot delete '{stuck}'")).says("deleted 1 file,");
        assert!(server.path(&stuck).exists() && !server.path(&loose).exists());
    }
}

#[test]
fn a_file_that_vanishes_before_its_deletion_is_no_failure() {
    let server = server!("system");
    server.write("/var/log/app.log.1", "x");
    server.write("/var/log/app.log.2", "x");
    server.sh("touch -d '1 year ago' /var/log/app.log.?").ok();
    // Between the search and the deletion.
    server.write(
        "/usr/local/bin/xargs",
        "#!/bin/sh\ncat >/tmp/paths; rm /var/log/app.log.1; exec /usr/bin/xargs \"$@\" </tmp/paths\n",
    );
    server.sh("chmod +x /usr/local/bin/xargs").ok();
    server.quiet("system/old-log-cleanup").says("deleted 1 file,").never_says("No such file");
}
