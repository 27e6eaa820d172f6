//! Links that a local user put in a declared path gain the snapshot and `undo` nothing.

use aromba_tests::{require, tree};

use crate::server::Server;
use crate::undo::{act, server};

fn with_secret() -> Server {
    let server = server();
    server.sh("mkdir ../outside; echo 'the secret' > ../outside/file; mkdir app/sub; echo old > app/sub/file");
    server
}

fn snapshots_hold(server: &Server, text: &str) -> bool {
    server.sh(&format!("grep -rl '{text}' {} || true", server.stored("snapshots").display())).stdout.contains("pack")
}

#[test]
fn a_link_is_copied_as_a_link() {
    let server = with_secret();
    server.sh("ln -s ../../outside app/folder; ln -s ../../outside/file app/file; mkfifo app/fifo");
    let id = act(&server, "rm -r folder file sub");
    assert!(snapshots_hold(&server, "old") && !snapshots_hold(&server, "the secret"));
    server.say(&format!("undo {id}")).ok();
    assert_eq!(server.sh("readlink app/folder app/file").stdout, "../../outside\n../../outside/file\n");
}

#[test]
fn a_folder_swapped_for_a_link_leads_undo_nowhere() {
    for script in ["echo 'the secret' > sub/file", "rm sub/file", "rm -r sub", "echo 'the secret' > sub/made"] {
        let server = with_secret();
        server.sh("cp ../outside/file ../outside/made");
        let id = act(&server, script);
        server.sh("rm -rf app/sub; ln -s ../../outside app/sub");
        if script.starts_with("rm") {
            server.sh("rm ../outside/file");
        }
        let outside = tree(&server.path("outside"));
        server.say(&format!("undo {id}")).ok();
        assert_eq!(tree(&server.path("outside")), outside, "{script}");
    }
}

#[test]
fn a_hard_link_is_replaced_and_never_written_through() {
    let server = with_secret();
    let id = act(&server, "echo 'the secret' > sub/file");
    server.sh("ln -f ../outside/file app/sub/file");
    server.say(&format!("undo {id}")).ok();
    assert_eq!([server.read("app/sub/file"), server.read("../outside/file")], ["old\n", "the secret\n"]);
}

#[test]
fn a_second_name_of_a_setuid_program_comes_back_without_the_bit() {
    let server = with_secret();
    server.sh("chmod 4755 ../outside/file; for name in planted kept; do ln ../outside/file app/$name; done");
    let id = act(&server, "rm planted");
    server.say(&format!("undo {id}")).ok();
    assert_eq!(server.sh("stat -c %a app/planted ../outside/file").stdout, "755\n4755\n");
}

#[test]
fn nothing_is_restored_into_another_users_folder_or_loosens_another_folder() {
    require!("root");
    let server = with_secret();
    server.sh("mkdir app/open; mkdir -m 700 app/private");
    let id = act(&server, "rm sub/file; chmod 700 open");
    server.sh("rmdir app/sub; mkdir app/sub; chown 4001 app/sub; mv -T app/private app/open");
    server.say(&format!("undo {id}")).ok().says("changed hands");
    assert!(!server.project("app/sub/file").exists());
    assert_eq!(server.sh("stat -c %a app/open").stdout, "700\n");
}

#[test]
fn arombas_own_folders_below_a_write_path_are_neither_copied_nor_undone() {
    let server = Server::with_chore("red", "", "echo x > @/made");
    server.sh(r#"mv ../prefix prefix; ln -s project/prefix ../prefix; echo 'the secret' > prefix/etc/aromba/note"#);
    let receipt = server.say("run t/c --once --approve --json").ok().json();
    assert_eq!(receipt["undo"]["changed"], 1);
    server.say(&format!("undo {}", receipt["id"].as_str().unwrap())).ok().says("restored 0 paths, and removed 1");
}
