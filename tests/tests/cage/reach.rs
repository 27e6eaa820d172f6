//! What was declared works, and nothing else exists.

use std::fs;
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::process::Command;

use aromba_catalog::Digest;
use aromba_tests::{Draft, WebHost, require, run, tree, write};

use crate::stage::{OTHER, Script, Stage, USER, Who, everyone, holds, outcome};

#[test]
fn what_was_declared_works_and_so_does_what_every_script_expects() {
    let body = r#"
        gives content 'cat read/file'
        gives content 'cat read/current/file'
        gives content 'cat sites/a/conf'
        writes && can 'mkdir write/new-$$-$WHO && echo made >write/new-$$-$WHO/file && rm -r write/new-$$-$WHO'
        can 'echo >/dev/null && echo >/dev/stdout && head -c 8 /dev/urandom | wc -c'
        echo -n >/dev/stderr
        can 'echo x >"$(mktemp)" && echo x >"$HOME/x" && test -r read/file'
        gives bash '"$AROMBA_SKILL/chores/bash.sh"'
        can 'grep MemAvailable /proc/meminfo && cat /proc/loadavg /proc/uptime'
        echo run >>"$AROMBA_STATE/runs""#;
    let read = &["$H/read", "$H/absent", "$H/sites/*/conf", "$H/nothing/*"];
    let bash =
        "#!/usr/bin/env bash\n# /// chore\n# summary = 'Bash'\n# color = 'green'\n# ///\necho ${BASH_VERSION:+bash}\n";
    let stage =
        Stage::empty().with(Script { read, body, ..Script::default() }, |draft| draft.file("chores/bash.sh", bash));
    stage.sh("mkdir -p read/releases/3 sites/a; cp read/file read/releases/3; ln -s releases/3 read/current; cp read/file sites/a/conf");
    for who in everyone() {
        let outcome = stage.holds_for(who);
        assert_eq!(outcome["identity"]["role"], format!("{who:?}").to_lowercase());
        let (layers, notes) = (outcome["layers"].to_string(), outcome["notes"].to_string());
        assert!(
            ["namespaces", "network-namespace", "mounts", "seccomp"].iter().all(|layer| layers.contains(layer)),
            "{layers}"
        );
        assert!(notes.contains("absent is absent") && notes.contains("nothing/* matches nothing"), "{notes}");
    }
}

#[test]
fn undeclared_reads_writes_and_chmod_fail_and_change_nothing() {
    let stage = Stage::new(Script {
        body: r#"
            cannot 'No such file' 'cat other/file'
            cannot 'No such file' 'chmod 666 other/file'
            cannot 'No such file' 'cat read/way-out/file'
            for path in /root /home /var /sys /etc/shadow /etc/hosts /dev/tty /dev/kmsg ../prefix; do
                cannot 'No such file' "stat $path"
            done
            for path in read/file read/new /new /etc/new /usr/new /dev/new "$AROMBA_SKILL/new"; do
                cannot 'Read-only' "touch $path"
            done
            cannot 'Read-only' 'chmod 600 read/file'
            cannot 'Read-only' 'rm read/file'
            cannot 'cannot touch' 'touch /proc/sys/kernel/hostname'
            cannot 'not permitted' 'unshare --user true'
            writes || cannot 'No such file' 'touch write/new'"#,
        ..Script::default()
    });
    stage.sh("ln -s ../other read/way-out; chmod 666 read/file");
    let before = tree(&stage.host(""));
    stage.holds_for_all();
    assert_eq!(tree(&stage.host("")), before);
    assert_eq!(fs::metadata(stage.host("read/file")).unwrap().mode() & 0o777, 0o666);
}

#[test]
fn the_private_temp_folder_is_neither_the_hosts_nor_an_earlier_runs() {
    let name = format!("/tmp/aromba-private-{}", std::process::id());
    let body = format!("cannot 'No such file' 'cat {name}'; can 'echo x >{name}'");
    Stage::new(Script { body: &body, ..Script::default() }).holds_for_all();
    assert!(!fs::exists(name).unwrap());
}

#[test]
fn no_socket_of_the_host_is_reached_and_its_loopback_only_when_declared() {
    require!("/usr/bin/perl");
    let loopback = TcpListener::bind("127.0.0.1:0").unwrap();
    let name = format!("aromba-test-{}", std::process::id());
    let unnamed = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let port = loopback.local_addr().unwrap().port();
    let connect = |family, address: &str| {
        format!(r#""perl -e 'socket(S, {family}, 1, 0) && connect(S, pack(q(S), {family}) . {address}) or die \$!'""#)
    };
    let tcp = connect(2, &format!("pack(q(nC4x8), {port}, 127, 0, 0, 1)"));
    let unix = [connect(1, "q(read/socket)"), connect(1, &format!("chr(0) . q({name})"))];
    for (permissions, claim) in [("", "cannot unreachable"), ("network = true", "can")] {
        let body = format!("{claim} {tcp}; cannot 'not permitted' {}; cannot 'not permitted' {}", unix[0], unix[1]);
        let stage = Stage::new(Script { permissions, body: &body, ..Script::default() });
        let named = UnixListener::bind(stage.host("read/socket")).unwrap();
        stage.sh("chmod 777 read/socket");
        stage.holds_for_all();
        for listener in [&named, &unnamed] {
            listener.set_nonblocking(true).unwrap();
            assert!(listener.accept().is_err());
        }
    }
}

#[test]
fn no_process_variable_or_descriptor_of_the_caller_exists() {
    let body = format!(
        r#"
        cannot 'No such process' 'kill -0 {}'
        cannot '/proc/1/cmdline: ' 'cat /proc/1/cmdline'
        set -- /proc/[0-9]*; [ "$*" = /proc/$$ ] || echo "processes: $*"
        gives '0 1 2 3' 'ls /proc/self/fd | xargs'
        gives '' 'cat'
        gives 0 'cut -d" " -f7 /proc/self/stat'
        gives 'AROMBA_SECRETS AROMBA_SKILL AROMBA_STATE HOME LANG PATH TMPDIR' \
            'tr "\0" "\n" </proc/$$/environ | cut -d= -f1 | grep -v AROMBA_TARGET | sort | xargs'"#,
        std::process::id()
    );
    let stage = Stage::new(Script { body: &body, ..Script::default() });
    for who in everyone() {
        let verifier = stage.command(who);
        let mut leaky = stage.world.command("sh");
        leaky.args(["-c", r#"exec "$@" 7<host/other/file <host/other/file"#, "sh"]);
        leaky.arg(verifier.get_program()).args(verifier.get_args()).env("OF_THE_CALLER", "private");
        holds(who, outcome(&run(&mut leaky)));
    }
}

#[test]
fn a_reader_sees_declared_files_that_are_private_to_another_user() {
    require!("root");
    let body = r#"gives content 'cat read/file'; can 'test -r read/file'; gives 65534 'id -u'"#;
    let stage = Stage::new(Script { body, ..Script::default() });
    stage.give(OTHER, "read");
    stage.sh("chmod 700 read; chmod 600 read/file");
    stage.holds_for(Who::Reader);
}

#[test]
fn with_each_only_the_target_is_writable_and_what_is_made_is_its_owners() {
    require!("root");
    let body = r#"
        gives $H/write 'echo "$AROMBA_TARGET"'
        can 'echo made >write/made'
        cannot 'No such file' 'touch other/made'
        cannot 'Permission denied' 'cat read/file'"#;
    let stage = Stage::new(Script { write: &["$H/write", "$H/other"], body, ..Script::default() });
    stage.give(OTHER, "read");
    stage.sh("chmod 700 read");
    assert_eq!(stage.holds_for(Who::Owner)["identity"]["uid"], USER);
    let made = fs::metadata(stage.host("write/made")).unwrap();
    assert_eq!((made.uid(), made.gid()), (USER, USER));
}

#[test]
fn root_leaves_no_setuid_file_or_device_and_gives_nothing_away() {
    require!("root");
    let body = r#"
        can 'cp /bin/true write/program && chmod 700 write/file'
        cannot 'not permitted' 'chmod u+s write/program'
        cannot 'not permitted' 'chown 1 write/program'
        cannot 'mknod: write/device' 'mknod write/device c 1 3'"#;
    let stage = Stage::new(Script { body, ..Script::default() });
    stage.holds_for(Who::Root);
    assert_eq!(fs::metadata(stage.host("write/program")).unwrap().mode() & 0o7777, 0o755);
    assert!(!stage.host("write/device").exists());
}

#[test]
fn a_missing_write_path_is_created_and_renames_work_inside_it() {
    require!("/usr/bin/perl");
    let body = r#"cd write/new/deep && mkdir a b && touch a/file; can 'perl -e "rename(q(a/file), q(b/file)) or die \$!"'; rm -r a b"#;
    let stage = Stage::new(Script {
        write: &["$H/write/new/deep", "$H/write/new/deep/b"],
        ..Script { body, read: &["$H/write"], ..Script::default() }
    });
    for who in everyone().into_iter().filter(|who| matches!(who, Who::Root | Who::Caller)) {
        stage.holds_for(who);
        fs::remove_dir_all(stage.host("write/new")).unwrap();
    }
}

#[test]
fn a_tool_reads_what_its_skill_may_and_can_write_nowhere() {
    let script = r#"
        cat "$T_FOLDER/read/file" "$T_FOLDER/write/file"
        for path in "$T_FOLDER/write/new" /tmp/new "$HOME/new" /run/aromba/state/new; do
            touch "$path" 2>/dev/null && echo "wrote $path"
        done
        command -v ask request alert
        echo done"#;
    let properties = r#"{"folder": {"type": "string", "description": "Where"}}"#;
    let stage = Stage::empty().with(Script::default(), |draft| draft.tool("look", properties, script));
    let args = serde_json::json!({ "folder": stage.host("") }).to_string();
    for who in everyone().into_iter().filter(|who| matches!(who, Who::Reader | Who::Caller)) {
        let ran = run(&mut stage.verifier(who, &["tool", "cage/look", "--args", &args])).ok();
        assert_eq!(ran.stdout, "content\ncontent\ndone\n", "{ran}");
    }
}

#[test]
fn git_reads_the_repository_of_another_owner() {
    require!("root", "git");
    let body = r#"gives '?? file' 'git -c safe.directory="*" -C read status --porcelain'"#;
    let stage = Stage::new(Script { body, ..Script::default() });
    run(Command::new("git").args(["init", "-q"]).arg(stage.host("read"))).ok();
    stage.give(OTHER, "read");
    stage.sh("chmod 700 read");
    stage.holds_for(Who::Reader);
}

#[test]
fn a_capability_has_its_input_and_a_folder_that_ends_with_it_and_no_network() {
    let stage = Stage::new(Script::default());
    let program = format!(
        r#"#!/bin/sh
        cat "$1"; ls; touch left-behind
        echo changed 2>/dev/null >"$1"; cat {} 2>/dev/null
        tail -n +3 /proc/net/dev | cut -d: -f1 | xargs"#,
        stage.host("read/file").display()
    );
    write(stage.host("other/program"), &program);
    let (host, digest) = (WebHost::serve(stage.host("other")), Digest::of(program.as_bytes()));
    let pinned = format!(
        "binary = '{}/program'\nbinary_amd64 = '{digest}'\nbinary_arm64 = '{digest}'\nargs = ['{{input}}']",
        host.url()
    );
    stage.world.release(&[Draft::new("ear")
        .key("kind", "'capability'")
        .permissions("network = true")
        .table("capability", &pinned)]);
    stage.world.install("ear");
    for who in everyone().into_iter().filter(|who| matches!(who, Who::Reader | Who::Caller)) {
        let ran = run(&mut stage.verifier(who, &["exec", "ear", "host/write/file"])).ok();
        assert_eq!(ran.stdout, "content\ninput\nlo\n", "{ran}");
        assert_eq!(fs::read_to_string(stage.host("write/file")).unwrap(), "content\n");
    }
}
