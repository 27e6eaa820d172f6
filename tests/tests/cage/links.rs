//! Links that a local user planted gain a chore nothing.

use std::process::Command;

use aromba_tests::{require, run, tree};

use crate::stage::{OTHER, Script, Stage, USER, Who, everyone, why_hidden};

#[test]
fn a_link_that_a_pattern_matches_leads_only_to_what_is_declared() {
    let stage = Stage::new(Script {
        read: &["$H/read", "$H/sites/*"],
        write: &["$H/write", "$H/caches/*"],
        body: r#"
            gives content 'cat sites/inside/file'
            cannot 'No such file' 'cat sites/outside/file'
            cannot 'No such file' 'cat other/file'
            cannot 'No such file' 'touch caches/read-only/new'
            cannot 'Read-only' 'touch read/new'"#,
        ..Script::default()
    });
    stage.sh("mkdir sites caches; ln -s ../read sites/inside; ln -s ../other sites/outside; ln -s ../read caches/read-only; ln -s loop sites/loop");
    stage.sh(r#"ln -s "/proc/self/root$PWD/read" sites/detour"#);
    for who in everyone() {
        assert_eq!(why_hidden(&stage.holds_for(who), &stage.host("sites/outside")), Some("link-leads-out"));
    }
}

#[test]
fn a_declared_path_that_another_user_replaced_with_a_link_is_not_followed() {
    require!("root");
    let stage = Stage::new(Script {
        read: &["$H/planted-read"],
        write: &["$H/write", "$H/planted-write/new"],
        body: r#"cannot 'No such file' 'cat planted-read/file'; cannot 'No such file' 'stat other'"#,
        ..Script::default()
    });
    stage.sh("ln -s other planted-read; ln -s other planted-write");
    ["planted-read", "planted-write"].into_iter().for_each(|link| stage.give(OTHER, link));
    stage.holds_for_all();
    assert!(!stage.host("other/new").exists());
}

#[test]
fn roots_own_link_is_followed_and_what_it_leads_to_is_judged_again() {
    require!("root");
    let stage = Stage::new(Script {
        read: &["$H/moved", "$H/to-shadow", "$H/to-proc"],
        write: &["$H/write", "$H/to-etc", "$H/to-srv"],
        mounts: "mount -n --bind $H/other /srv",
        body: r#"
            gives content 'cat moved/file'
            for link in to-shadow to-proc to-etc to-srv; do cannot 'No such file' "stat -L $link"; done"#,
        ..Script::default()
    });
    stage.sh("chown 0 .; ln -s read moved; ln -s /etc/shadow to-shadow; ln -s /proc/1 to-proc; ln -s /etc to-etc; ln -s /srv to-srv");
    let outcome = stage.holds_for(Who::Root);
    let reasons = ["to-shadow", "to-proc", "to-etc", "to-srv"].map(|link| why_hidden(&outcome, &stage.host(link)));
    assert_eq!(reasons, ["fenced", "fenced", "not-writable", "not-writable"].map(Some));
}

#[test]
fn a_planted_link_is_no_each_target() {
    require!("root");
    let stage =
        Stage::new(Script { write: &["$H/write", "$H/other"], body: "touch $AROMBA_TARGET/new", ..Script::default() });
    stage.sh("rm -r write; ln -s other write");
    stage.give(OTHER, "write");
    let before = tree(&stage.host(""));
    run(&mut stage.command(Who::Owner)).never_says("done");
    assert_eq!(tree(&stage.host("")), before);
}

#[test]
fn where_users_can_link_to_any_file_their_hard_links_are_hidden() {
    require!("root");
    let stage = Stage::new(Script {
        mounts: "mount -n --bind $H/zero /proc/sys/fs/protected_hardlinks",
        body: r#"
            cannot 'No such file' 'cat read/planted'
            gives content 'cat read/own'
            writes && cannot 'Permission denied' 'echo changed >write/planted'
            writes && cannot 'Read-only' 'chmod 666 write/planted'"#,
        ..Script::default()
    });
    stage.sh("echo 0 >zero; echo private >secret; chmod 600 secret; ln secret read/planted; ln secret write/planted; ln read/file read/own");
    for who in [Who::Reader, Who::Root] {
        assert_eq!(why_hidden(&stage.holds_for(who), &stage.host("read/planted")), Some("hard-link"));
    }
    assert_eq!(std::fs::read_to_string(stage.host("secret")).unwrap(), "private\n");

    // Everywhere else the kernel refuses to make such a link.
    let is_protected = std::fs::read_to_string("/proc/sys/fs/protected_hardlinks").unwrap().trim() == "1";
    let as_user = [&format!("--reuid={USER}"), "ln", "secret", "read/again"];
    assert_eq!(run(Command::new("setpriv").args(as_user).current_dir(stage.host(""))).code != Some(0), is_protected);
}
