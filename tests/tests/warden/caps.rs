//! Caps on age and bytes, and a full disk.

use std::fs;
use std::io::Write;

use aromba_catalog::limits::{self, KIB, MIB};
use aromba_tests::require;
use jiff::{SignedDuration, Timestamp};

use crate::server::{Server, each};

fn bytes_in(server: &Server, folder: &str) -> u64 {
    let used = server.sh(&format!("du -sB1 {} | cut -f1", server.stored(folder).display()));
    used.stdout.trim().parse().unwrap()
}

/// What the command's processes read, by the kernel's count.
fn bytes_read(server: &Server, words: &str) -> u64 {
    let counted = server.sh(&format!("$V {words} >/dev/null; sed -n 's/^rchar: //p' /proc/$$/io"));
    counted.stdout.trim().parse().unwrap()
}

/// One run in two days is real, under that day's clock. The receipts of the others are copies of its own.
#[test]
fn a_year_of_five_minute_runs_stays_within_the_caps_and_costs_no_command_more() {
    require!("faketime", "/proc/self/io");
    const RUNS_BETWEEN: i64 = 2 * 24 * 12;
    let server = Server::with_chore("green", "schedule = '5m'", "echo 'Disk: 41% of 80 GiB used'");
    server.say("chore on t/c").ok();
    server.say("run t/c").ok();
    let costs = || ["status", "run t/c", "chore list", "receipts -n 1"].map(|words| bytes_read(&server, words));
    let at_first = costs();

    for day in (0..366).step_by(2) {
        let line = server.after_days(day, "run t/c --json").ok().stdout;
        let receipt: serde_json::Value = serde_json::from_str(&line).unwrap();
        let [id, started] = ["id", "started"].map(|field| receipt[field].as_str().unwrap());
        let copy = |nth| {
            let time = started.parse::<Timestamp>().unwrap() + SignedDuration::from_mins(5 * nth);
            line.replace(id, &format!("{}-000000", time.strftime("%Y%m%dT%H%M%S"))).replace(started, &time.to_string())
        };
        let copies: String = (1..RUNS_BETWEEN).map(copy).collect();
        let mut journal = fs::File::options().append(true).open(server.stored("receipts/t/c/current.jsonl")).unwrap();
        journal.write_all(copies.as_bytes()).unwrap();
        // The copies go past the check that a real run makes, in each of the two files.
        assert!(bytes_in(&server, "") <= limits::RECEIPTS_BYTES + 2 * copies.len() as u64 + 128 * KIB, "day {day}");
    }
    assert!(bytes_in(&server, "receipts") >= limits::RECEIPTS_BYTES / 2);
    for (now, first) in costs().into_iter().zip(at_first) {
        assert!(now <= first + 8 * KIB, "{now} bytes are read after a year, and {first} at first");
    }
}

#[test]
fn real_runs_never_pass_the_cap_on_receipts() {
    let server = Server::with_chore("green", "", "yes 'a long line of output' | head -n 11000");
    for _ in 0..20 {
        server.say("run t/c --once").ok();
        assert!(bytes_in(&server, "receipts") <= limits::RECEIPTS_BYTES + 32 * KIB);
    }
    assert!(server.json("receipts")["receipts"].as_array().unwrap().len() >= 8);
}

#[test]
fn old_receipts_and_snapshots_go_whether_the_chore_still_runs_or_not() {
    require!("faketime");
    let server = Server::with_chore("red", "", "date +%N > @/file");
    let run = |day| server.after_days(day, "run t/c --once --approve --json").ok().json()["id"].clone();
    let ids = [0, 46, 92].map(run);
    assert_eq!(each(&server.json("receipts")["receipts"], "/id"), [ids[2].clone(), ids[1].clone()]);

    // The index has expired by then, which spares nothing.
    server.after_days(200, "refresh").exits(1);
    assert_eq!(server.json("receipts")["receipts"], serde_json::json!([]));
    assert_eq!(fs::read_dir(server.stored("snapshots/t")).unwrap().count(), 0);
}

#[test]
fn a_snapshot_keeps_only_what_its_run_changed() {
    let server = Server::with_chore("red", "", "echo new > @/m");
    server.sh("head -c 5000000 /dev/urandom > a; cp a z; echo old > m");
    let id = server.run_red();
    assert!(bytes_in(&server, "snapshots") < MIB);
    server.say(&format!("undo {id}")).ok();
    assert_eq!(server.read("m"), "old\n");
}

#[test]
fn state_past_its_cap_loses_its_caches_and_then_all() {
    let fill = format!(r#"echo kept > note; fallocate -l {} "$P_PLACE/large""#, limits::STATE_BYTES + 1);
    let server = Server::with_chore("green", "[params]\nplace = { type = 'string', default = 'home' }", &fill);
    server.say("run t/c --once").ok().says("its HOME was emptied");
    assert!(server.stored("state/t/c/note").exists() && bytes_in(&server, "state") < MIB);
    server.say("chore set t/c place=.").ok();
    server.say("run t/c --once --json").refused("state-too-large");
    assert!(bytes_in(&server, "state") < MIB);
}

/// Moves the prefix and the project onto a new file system, in a mount namespace that ends with the script.
fn on_own_disk(server: &Server, mount: &str, script: &str) -> aromba_tests::Ran {
    server.sh_with_own_mounts(&format!(
        "cd ..; mkdir disk; {mount} disk; cp -a prefix project disk
        mount --bind disk/prefix prefix; mount --bind disk/project project\n{script}"
    ))
}

#[test]
fn a_full_disk_stops_no_cleanup_and_silences_no_alert() {
    require!("root");
    for limit in ["size=2m", "nr_inodes=200"] {
        let server = Server::with(|draft| {
            draft.chore("watch", "green", "paths_write = []", "alert disk full").chore("c", "yellow", "", "rm @/junk*")
        });
        server.verify(&["config", "notify", "cat >> heard"]).ok();
        let script = "for n in $(seq 300); do head -c 65536 /dev/zero > project/junk$n || break; done
            $V run t/watch --once || test $? = 4
            $V run t/c --once --approve
            test ! -e project/junk1; cat heard; $V receipts t/c";
        on_own_disk(&server, &format!("mount -t tmpfs -o {limit} tmpfs"), script).says("an alert\ndisk full");
    }
}

#[test]
fn a_chore_that_goes_on_filling_its_state_is_stopped_and_the_disk_is_freed() {
    require!("root");
    for (disk, taken) in [("400m", "390M"), ("3g", "2100M")] {
        let server = Server::with_chore("green", "timeout = '90s'", &format!("fallocate -l {taken} large; sleep 600"));
        let script = "$V run t/c --once || test $? = 1; test $(du -sm prefix | cut -f1) -le 1";
        on_own_disk(&server, &format!("mount -t tmpfs -o size={disk} tmpfs"), script)
            .says("stopped for filling its state");
    }
}

#[test]
fn a_snapshot_leaves_the_floor_of_free_disk() {
    require!("root");
    let server = Server::with_chore("red", "", "touch @/ran");
    let script = "head -c 49M /dev/zero > project/large
        $V run t/c --once --approve || test $? = 3; test ! -e project/ran
        truncate -s 40M project/large; $V run t/c --once --approve";
    on_own_disk(&server, "mount -t tmpfs -o size=100m tmpfs", script).says("of the disk can be spared");
}

#[test]
fn where_the_file_system_has_reflinks_a_snapshot_shares_its_blocks() {
    require!("root", "mkfs.xfs", "/dev/loop-control");
    let server = Server::with_chore("red", "", "echo more >> @/b; echo more >> @/c");
    // Two mounts of one file system share no blocks on older kernels, so here the whole world moves.
    let script = r#"cd ..; world=$PWD; image=$(mktemp); trap 'rm "$image"' EXIT; truncate -s 400M "$image"
        mkfs.xfs -q "$image"; mkdir disk; mount -o loop "$image" disk; cp -a prefix project disk
        mount --bind disk "$world"; cd "$world/project"; echo small > a
        head -c 20000001 /dev/urandom > b; head -c 20000001 /dev/urandom > c; sha256sum a b c > ../sums
        used() { sync -f .; df --output=used -BM . | tr -dc 0-9; }; before=$(used)
        $V run t/c --once --approve; test $(($(used) - before)) -lt 10
        $V undo "$(ls ../prefix/var/lib/aromba/snapshots/t)"; sha256sum -c ../sums"#;
    server.sh_with_own_mounts(script).says("restored 2 paths");
}
