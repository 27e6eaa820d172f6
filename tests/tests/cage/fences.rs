//! What stays hidden under a declared parent.

use std::fs;
use std::process::Stdio;

use aromba_tests::{eventually, require, tree, write};

use crate::stage::{Script, Stage, USER, Who, everyone, why_hidden};

/// Gives the verifier a password file in which `USER` lives in this part of `host/`.
fn with_home(stage: &Stage, home: &str) -> &'static str {
    let users = format!("root:x:0:0::/root:/bin/sh\nuser:x:{USER}:{USER}::{}:/bin/sh\n", stage.host(home).display());
    write(stage.host("passwd"), users);
    "mount -n --bind $H/passwd /etc/passwd"
}

#[test]
fn the_credentials_of_a_home_stay_hidden_wherever_the_password_file_puts_it() {
    require!("root");
    let stage = Stage::empty();
    stage.sh("mkdir -p read/home; cd read/home; mkdir -p .ssh .config/rclone dotfiles/aws; ln -s dotfiles/aws .aws
        for file in .ssh/id .netrc .config/rclone/rclone.conf dotfiles/aws/credentials .profile; do echo content >$file; done");
    stage.give(USER, "read");
    let body = r#"
        cd read/home
        gives content 'cat .profile'
        for path in .ssh/id .netrc .config/rclone/rclone.conf .aws/credentials dotfiles/aws/credentials; do
            cannot 'No such file' "cat $path"
        done"#;
    let script = Script { mounts: with_home(&stage, "read/home"), body, ..Script::default() };
    let stage = stage.with(script, |draft| draft);
    for who in everyone() {
        let outcome = stage.holds_for(who);
        assert_eq!(why_hidden(&outcome, &stage.host("read/home/.ssh")), Some("fenced"));
        assert_eq!(why_hidden(&outcome, &stage.host("read/home/.netrc")), Some("fenced"));
    }
}

#[test]
fn one_credential_file_that_is_named_exactly_is_shown_and_its_neighbours_are_not() {
    require!("root");
    let stage = Stage::new(Script {
        read: &["/home/user", "/home/user/.config/rclone/rclone.conf"],
        mounts: "mount -n --bind $H/read /home",
        body: r#"
            cd /home/user/.config/rclone
            gives content 'cat rclone.conf'
            gives rclone.conf ls
            cannot 'Read-only' 'touch new'"#,
        ..Script::default()
    });
    stage.sh("mkdir -p read/user/.config/rclone; cd read/user/.config/rclone; echo content >rclone.conf; touch other");
    stage.holds_for_all();
}

#[test]
fn a_fenced_file_stays_hidden_when_the_host_replaces_it_during_the_run() {
    require!("root");
    let stage = Stage::new(Script {
        read: &["/etc"],
        mounts: "mount -n --bind $H/other /etc",
        body: r#"
            cannot 'No such file' 'cat /etc/shadow'
            touch write/started
            until [ -e write/replaced ]; do sleep 0.05; done
            cannot 'No such file' 'cat /etc/shadow'
            cannot 'No such file' 'cat /etc/ssh/ssh_host_rsa_key'
            gives content 'cat /etc/file'
            can 'cat /etc/ssh/sshd_config /etc/ssh/ssh_host_rsa_key.pub'"#,
        ..Script::default()
    });
    stage.sh("cd other; cp /etc/passwd .; mkdir ssh; touch shadow ssh/sshd_config ssh/ssh_host_rsa_key ssh/ssh_host_rsa_key.pub");
    let verifier = stage.command(Who::Root).stdout(Stdio::piped()).spawn().unwrap();
    eventually("the chore starts", || stage.host("write/started").exists());
    stage.sh("echo hash >other/shadow+; mv other/shadow+ other/shadow; touch write/replaced");
    let receipt = String::from_utf8(verifier.wait_with_output().unwrap().stdout).unwrap();
    assert!(receipt.contains(r#""output":"done\n""#), "{receipt}");
}

#[test]
fn a_prefix_below_a_declared_path_can_be_neither_seen_nor_moved_aside() {
    let stage = Stage::empty();
    let (world, prefix) = (stage.world.root().display().to_string(), stage.world.path("prefix"));
    let body = r#"
        cd ..
        gives content 'cat host/read/file'
        gives '' 'find prefix/etc/aromba prefix/var/lib/aromba prefix/opt/aromba -mindepth 1'
        cannot 'Read-only' 'touch prefix/etc/aromba/config.toml'
        if [ $WHO = root ]; then
            for path in prefix prefix/var prefix/var/lib prefix/var/lib/aromba; do cannot busy "mv $path $path-aside"; done
        fi"#;
    let stage = stage.with(Script { read: &[&world], write: &[&world], body, ..Script::default() }, |draft| draft);
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(&world, Some(USER), None).unwrap();
    }
    let settings = tree(&prefix.join("etc"));
    for who in everyone() {
        assert_eq!(why_hidden(&stage.holds_for(who), &prefix.join("var/lib/aromba")), Some("aromba"));
    }
    assert_eq!(tree(&prefix.join("etc")), settings);
}

#[test]
fn a_declared_tmp_is_the_hosts() {
    require!("root");
    // The verifier's /tmp is a folder of this test, which holds the world again at its usual path.
    let stage = Stage::new(Script {
        write: &["$H/write", "/tmp"],
        mounts: r#"mkdir -p "$H/other${PWD#/tmp}"; mount -n --bind . "$H/other${PWD#/tmp}"; mount -n --rbind $H/other /tmp"#,
        body: r#"can 'rm /tmp/file && echo x >"$(mktemp)"'"#,
        ..Script::default()
    });
    stage.holds_for(Who::Root);
    assert!(!stage.host("other/file").exists());
}

#[test]
fn a_home_inside_a_write_path_gives_root_none_of_its_dot_files() {
    require!("root");
    let stage = Stage::empty();
    stage.sh("mkdir -p write/users/home/project; touch write/users/home/.profile");
    let body = r#"
        can 'touch write/new write/users/home/project/new'
        cannot 'Read-only' 'mkdir write/users/home/.ssh'
        cannot 'Read-only' 'touch write/users/home/.profile'
        cannot busy 'mv write/users write/aside'"#;
    let script = Script { mounts: with_home(&stage, "write/users/home"), body, ..Script::default() };
    let stage = stage.with(script, |draft| draft);
    stage.holds_for(Who::Root);
    assert!(!fs::exists(stage.host("write/users/home/.ssh")).unwrap());
}

#[test]
fn the_signing_keys_stay_hidden_where_keygen_puts_them() {
    require!("root");
    let stage = Stage::new(Script {
        read: &["/home"],
        mounts: "mount -n --bind $H/read /home",
        body: "gives editor 'ls /home/user/.config/other'
            cannot 'No such file' 'cat /home/user/.config/aromba-publish/root.key'",
        ..Script::default()
    });
    let home = stage.host("read/user");
    write(home.join(".config/other/editor"), "");
    let mut keygen = std::process::Command::new(aromba_tests::binary("aromba-publish"));
    keygen.args(["keygen", "--no-password"]).current_dir(&home).env("HOME", &home).env_remove("XDG_CONFIG_HOME");
    aromba_tests::run(&mut keygen).ok();
    assert!(home.join(".config/aromba-publish/root.key").exists());
    stage.holds_for_all();
}
