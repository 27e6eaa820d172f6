//! Snapshots, and taking a run back.

use std::fs;

use aromba_tests::{eventually, require, tree, write};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::server::{Server, each};

/// Its red chore runs the script `act` in the project, and that is no part of what the tests compare.
pub fn server() -> Server {
    let server = Server::with_chore("red", "paths_write = ['@/app']\npaths_read = ['@/act']", "cd @/app && . ../act");
    server.sh("mkdir app");
    server
}

pub fn act(server: &Server, script: &str) -> String {
    write(server.project("act"), script);
    server.run_red()
}

/// Every name, type, mode, owner, link and byte.
fn picture(server: &Server) -> (String, aromba_tests::Tree) {
    let listing = server.sh(r"find app -printf '%p %y %m %U:%G %l\n' | LC_ALL=C sort").stdout;
    (listing, tree(&server.project("app")))
}

fn left_alone(receipt: &serde_json::Value) -> Vec<String> {
    let paths = each(&receipt["undid"]["left_alone"], "/path");
    let mut names: Vec<String> = paths.iter().map(|path| path.split_once("/app/").unwrap().1.into()).collect();
    names.sort();
    names
}

#[test]
fn every_kind_of_change_is_taken_back_and_the_undo_can_be_undone() {
    let server = server();
    server.sh(r#"cd app; mkdir -p tree/deep empty folder; odd=$(printf 'line\nbreak \377'); echo odd > "$odd"
        for name in edited deleted moved mode file tree/deep/leaf folder/inner -dash; do echo "$name" > "./$name"; done
        head -c 300001 /dev/urandom > large; : > nothing; ln -s edited link; chmod 2750 tree; chmod 640 edited
        touch -d 2020-01-01 edited"#);
    let before = picture(&server);
    let id = act(
        &server,
        "echo EDITED > edited; rm -r deleted tree empty line* ./-dash nothing; mv moved elsewhere; chmod 700 mode .
        rm file; mkdir -p file/below new/deep; echo x > file/below/x; rm -r folder; echo x > folder; ln -sfn mode link
        printf x | dd of=large bs=1 seek=70000 conv=notrunc; echo more >> large; mkfifo new/deep/fifo",
    );
    let after = picture(&server);

    let receipt = server.say(&format!("undo {id} --json")).ok().json();
    assert_eq!((picture(&server), left_alone(&receipt)), (before.clone(), vec![]));
    assert_eq!(server.sh("date -r app/edited +%F").stdout, "2020-01-01\n");
    server.say(&format!("undo {id}")).ok().says("restored 0 paths, and removed 0").never_says("left alone");

    let again = server.say(&format!("undo {} --json", receipt["id"].as_str().unwrap())).ok().json();
    assert_eq!(left_alone(&again), ["new/deep/fifo"]);
    server.sh("mkfifo app/new/deep/fifo; chmod 644 app/new/deep/fifo");
    assert_eq!(picture(&server), after);
}

#[test]
fn hard_links_come_back_as_one_file() {
    let server = server();
    server.sh("cd app; mkdir sub; for name in gone half edited later; do echo $name > $name; ln $name sub/$name; done
        ln gone third");
    let id = act(&server, "rm gone sub/gone third half later; echo run >> edited");
    server.sh("echo you > app/sub/later");
    server.say(&format!("undo {id}")).ok().never_says("left alone");
    server.sh("cd app; for name in gone half edited; do test $name -ef sub/$name; done; test gone -ef third");
    let files = ["gone", "half", "edited", "later", "sub/later"].map(|name| server.read(&format!("app/{name}")));
    assert_eq!(files, ["gone\n", "half\n", "edited\n", "later\n", "you\n"]);
}

#[test]
fn holes_take_no_space_in_the_snapshot_or_after_the_undo() {
    let server = server();
    server.sh("cd app; truncate -s 20M empty middle tail; echo x >> tail; echo small > next
        for at in 0 9000001; do echo x | dd of=middle bs=1 seek=$at conv=notrunc; done");
    let before = picture(&server);
    let kilobytes = |path: &str| server.sh(&format!("du -sk {path} | cut -f1")).stdout.trim().parse::<u64>().unwrap();
    let id = act(&server, "rm empty middle next tail");
    assert!(kilobytes("../prefix/var/lib/aromba/snapshots") < 1024);
    server.say(&format!("undo {id}")).ok();
    assert_eq!(picture(&server), before);
    assert!(kilobytes("app") < 1024);
}

#[test]
fn later_work_is_named_and_left_alone() {
    let server = server();
    server.sh("cd app; for name in again other deleted gone plain mode; do echo old > $name; done");
    let id = act(&server, "for name in again gone plain made mode; do echo run > $name; done; rm deleted; mkdir new");
    // The same size and time as the run left.
    server.sh("cd app; touch -r again ../time; echo you > again; touch -r ../time again; rm gone; chmod 600 mode
        for name in other deleted made new/yours fresh; do echo you > $name; done; touch plain");

    let receipt = server.say(&format!("undo {id} --json")).ok().json();
    assert_eq!(left_alone(&receipt), ["again", "deleted", "gone", "made", "mode", "new"]);
    for name in ["again", "other", "deleted", "made", "new/yours", "fresh"] {
        assert_eq!(server.read(&format!("app/{name}")), "you\n", "{name}");
    }
    assert_eq!([server.read("app/plain"), server.read("app/mode")], ["old\n", "run\n"]);
    assert!(!server.project("app/gone").exists());
}

#[test]
fn a_commit_that_was_made_since_keeps_the_objects_that_it_rests_on() {
    require!("/usr/bin/git");
    let server = server();
    let commit = |file| format!("echo x > {file}; git add .; git -c user.name=a -c user.email=a@a commit -qm {file}");
    server.sh(&format!("cd app; git init -q; {}", commit("first")));
    let before = picture(&server);
    server.say(&format!("undo {}", act(&server, &commit("shipped")))).ok();
    assert_eq!(picture(&server), before);

    let id = act(&server, &commit("shipped"));
    server.sh(&format!("cd app; {}", commit("later")));
    server.say(&format!("undo {id}")).ok().says("later commits");
    assert_eq!(server.sh("cd app; git fsck >&2; git log --format=%s").stdout, "later\nshipped\nfirst\n");
}

#[test]
fn random_runs_are_undone_newest_first_to_where_each_began() {
    let server = server();
    let path = || prop::sample::select(vec!["a", "b", "a/a", "a/b", "b/a", "a/a/a", "a.b"]);
    let step = (0..7, path(), path(), 0..3).prop_map(|(verb, one, other, number)| match verb {
        0 | 1 => format!("echo {number} > {one}"),
        2 => format!("mkdir -p {one}"),
        3 => format!("rm -rf {one}"),
        4 => format!("mv -T {one} {other}"),
        5 => format!("ln -sT nowhere/{number} {one}"),
        _ => format!("chmod 7{number}0 {one}"),
    });
    let scripts = prop::collection::vec(prop::collection::vec(step, 1..8), 3);
    let config = Config { cases: 8, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(&scripts, |scripts| {
        let script = |steps: &Vec<String>| steps.iter().map(|step| format!("({step}) || true\n")).collect::<String>();
        let runs: Vec<_> = scripts.iter().map(|steps| (picture(&server), act(&server, &script(steps)))).collect();
        // The first run stays, to give the next case something to start from.
        for (before, id) in runs.into_iter().skip(1).rev() {
            server.say(&format!("undo {id}")).ok();
            prop_assert_eq!(picture(&server), before);
        }
        Ok(())
    });
    result.unwrap();
}

#[test]
fn owners_and_access_lists_come_back() {
    require!("root", "setfacl");
    let server = server();
    server
        .sh("cd app; mkdir own; echo x > own/plain; echo x > own/listed; ln -s plain own/link; chown -Rh 4001:4002 own
        chmod 600 own/listed; setfacl -m u:4003:rw own/listed; setfacl -d -m u:4004:rwx .");
    let look = || (picture(&server), server.sh("getfacl -n app/own app/own/listed app/own/plain").stdout);
    let before = look();
    let id = act(&server, "rm -r own; mkdir own; echo y > own/plain");
    server.say(&format!("undo {id}")).ok();
    assert_eq!(look(), before);
}

#[test]
fn a_run_that_failed_and_a_write_path_that_it_made_are_undone() {
    let server = Server::with_chore("red", "paths_write = ['@/made']", "echo x > @/made/file; exit 1");
    let receipt = server.say("run t/c --once --approve --json").exits(1).json();
    server.say("remove t --yes").ok();
    server.say(&format!("undo {}", receipt["id"].as_str().unwrap())).ok();
    assert!(!server.project("made").exists());
}

#[test]
fn a_run_that_was_killed_shows_in_status_and_is_undone_without_later_work() {
    let server = server();
    server.sh("echo old > app/one; echo old > app/two; mkdir outside; echo yours > outside/file");
    write(server.project("act"), "echo run > one; echo run > two; echo run > made; sleep 600");
    let mut run = server.start("run t/c --once --approve");
    eventually("the chore writes", || fs::read(server.project("app/made")).is_ok_and(|made| !made.is_empty()));
    let id = each(&server.json("receipts")["receipts"], "/id").remove(0);
    let modified = |path| fs::metadata(path).unwrap().modified().unwrap();
    eventually("the snapshot has a later sign of life", || {
        modified(server.stored(&format!("snapshots/t/{id}/pack"))) > modified(server.project("app/made"))
    });
    run.kill().and_then(|()| run.wait()).unwrap();

    server.say("status").ok().says(&format!("aromba-verify undo {id}"));
    server.sh("sleep 0.1; echo you > app/two; echo you > app/fresh; mv outside app/moved");
    assert_eq!(left_alone(&server.say(&format!("undo {id} --json")).ok().json()), ["two"]);
    let files = ["one", "two", "fresh", "moved/file"].map(|name| server.read(&format!("app/{name}")));
    assert_eq!(files, ["old\n", "you\n", "you\n", "yours\n"]);
    assert!(!server.project("app/made").exists());
    server.say("status").ok().never_says("killed");
}

#[test]
fn an_undo_that_is_killed_at_any_step_is_finished_by_the_next() {
    require!("strace");
    let server = server();
    server.sh("cd app; mkdir -p tree/deep; echo a > tree/deep/leaf; echo b > edited; echo c > file; chmod 750 tree");
    let before = picture(&server);
    for call in ["unlinkat", "mkdirat", "renameat2", "fchown"] {
        for nth in 1.. {
            let id = act(&server, "rm -r tree file; echo x > edited; mkdir file new; echo x > file/x");
            let killed = format!("strace -o /dev/null -e trace={call} -e inject={call}:signal=KILL:when={nth}");
            let was_whole = server.sh(&format!("{killed} $V undo {id} >&2 && echo whole || true")).stdout == "whole\n";
            server.say(&format!("undo {id}")).ok().never_says("left alone");
            assert_eq!(picture(&server), before, "killed at {call} {nth}");
            if was_whole {
                assert!(nth > 1, "no {call} was made");
                break;
            }
        }
    }
}

#[test]
fn a_snapshot_lasts_seven_days_even_if_its_receipt_does_not() {
    require!("faketime");
    let server = server();
    let (first, second) = (act(&server, "touch first"), act(&server, "touch second"));
    server.after_days(8, &format!("undo {first} --json")).refused("snapshot-expired");
    assert!(server.project("app/first").exists() && !server.stored(&format!("snapshots/t/{second}")).exists());

    let third = act(&server, "touch third");
    fs::remove_dir_all(server.stored("receipts")).unwrap();
    server.after_days(6, &format!("undo {third}")).ok();
    assert!(!server.project("app/third").exists());
}

#[test]
fn what_has_no_snapshot_is_refused_with_the_reason() {
    let server = Server::with(|draft| draft.chore("c", "red", "", "").chore("plain", "green", "", "touch @/made"));
    let undo = |words| format!("undo {}", server.json(words)["id"].as_str().unwrap());
    server.refusal(&undo("run t/plain --once"), "no-snapshot").says("only red runs");
    server.refusal(&undo("run t/c --once"), "no-snapshot").says("never ran");
    server.refusal("undo 20270101T000000-000000", "unknown-receipt");
    server.say("undo ../../records").exits(2);
}
