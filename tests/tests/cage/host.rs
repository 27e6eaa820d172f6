//! Hosts that are laid out in unusual ways, or that forbid what a cage needs.

use std::net::UdpSocket;

use aromba_tests::{Authority, WebHost, require, run, write};

use crate::stage::{Script, Stage, Who, everyone};

#[test]
fn a_mount_below_a_read_path_is_visible_and_read_only() {
    require!("root");
    Stage::new(Script {
        mounts: "mkdir -p $H/read/disk; mount -n -t tmpfs -o mode=777 disk $H/read/disk; echo mounted >$H/read/disk/file",
        body: "gives mounted 'cat read/disk/file'; cannot 'Read-only' 'touch read/disk/new'",
        ..Script::default()
    })
    .holds_for_all();
}

/// Answers every question for an IPv4 address with 127.0.0.1, and every other with nothing.
fn serve_names(socket: UdpSocket) {
    let mut packet = [0; 512];
    while let Ok((length, asker)) = socket.recv_from(&mut packet) {
        let mut reply = packet[..length].to_vec();
        (reply[2], reply[3]) = (0x81, 0x80);
        if reply.ends_with(&[0, 1, 0, 1]) {
            reply[7] = 1;
            reply.extend([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1]);
        }
        socket.send_to(&reply, asker).unwrap();
    }
}

#[test]
fn curl_finds_names_and_trusts_the_bundle_through_chains_of_links() {
    require!("root", "curl");
    let stage = Stage::empty();
    let [.., high, low] = std::process::id().to_be_bytes();
    let resolver = format!("127.53.{high}.{}", low.clamp(1, 254));
    let socket = UdpSocket::bind((resolver.as_str(), 53)).unwrap();
    std::thread::spawn(move || serve_names(socket));
    let mut authority = Authority::default();
    authority.leaf = rcgen::CertificateParams::new(["site.test".into()]).unwrap();
    let site = WebHost::serve_tls(stage.host("read"), &authority);
    write(stage.host("other/real/resolv.conf"), format!("nameserver {resolver}\n"));
    write(stage.host("other/real/bundle.pem"), authority.pem());
    stage.sh(r#"mkdir -p etc/ssl/certs; cp /etc/passwd etc; ln -s real other/hop
        ln -s "$PWD/other/hop/resolv.conf" etc/resolv.conf; ln -s "$PWD/other/hop/bundle.pem" etc/ssl/certs/ca-certificates.crt
        touch other/real/neighbour"#);
    let body = format!(
        "gives content 'curl -sS https://site.test:{}/file'; gives 'bundle.pem resolv.conf' 'ls other/real | xargs'
        cannot 'No such file' 'cat other/file'",
        site.port()
    );
    let script = Script {
        permissions: "network = true",
        mounts: "mount -n --bind $H/etc /etc",
        body: &body,
        ..Script::default()
    };
    stage.with(script, |draft| draft).holds_for_all();
}

#[test]
fn where_namespaces_or_proc_are_forbidden_the_step_is_named_and_the_chore_never_starts() {
    require!("root");
    let without_namespaces = r#"set -- setpriv --bounding-set=-sys_admin "$@""#;
    let masked_proc = "mount -n --bind /dev/null /proc/cmdline";
    for (mounts, who, step, advice) in [
        (without_namespaces, Who::Root, "could not create namespaces", "allow namespaces"),
        (masked_proc, Who::Caller, "could not mount /proc", "unmask it"),
    ] {
        let stage = Stage::new(Script { mounts, body: "touch write/ran", ..Script::default() });
        run(&mut stage.command(who)).exits(1).says("no-cage").says(step);
        assert!(!stage.host("write/ran").exists());
        run(&mut stage.verifier(who, &["doctor", "--json"])).refused("no-cage").says(step).says(advice);
        run(&mut stage.verifier(who, &["install", "cage", "--repair", "--yes"])).ok();
    }
}

#[test]
fn doctor_names_the_layers_that_a_receipt_names() {
    let stage = Stage::new(Script::default());
    for who in everyone().into_iter().filter(|who| matches!(who, Who::Reader | Who::Caller)) {
        let report = run(&mut stage.verifier(who, &["doctor", "--json"])).ok().json();
        assert_eq!(report["layers"], stage.holds_for(who)["layers"]);
        run(&mut stage.verifier(who, &["doctor"])).ok().says("The cage works on this host");
    }
}

#[test]
fn a_lent_toolchain_is_on_the_path_and_read_only() {
    let body = "gives lent 'lent-program'; cannot 'Read-only' 'touch bin/new'";
    let stage = Stage::new(Script { body, ..Script::default() });
    stage.stand_in("lent-program", "echo lent");
    stage.world.verify(&["config", "toolchains", stage.host("bin").to_str().unwrap()]).ok();
    stage.holds_for_all();
}

#[test]
fn explain_says_how_a_chore_finds_each_path_and_changes_nothing() {
    let stage = Stage::empty();
    let world = stage.world.root().display().to_string();
    let script = Script { read: &[&world], write: &["$H/write", "$H/to-be-made"], ..Script::default() };
    let stage = stage.with(script, |draft| draft);
    stage.sh("ln -s /srv read/way-out");
    let explain = |args: &[&str]| stage.world.verify(&[&["explain"], args].concat()).ok();
    for (chore, path, access, why) in [
        ("cage/root", "host/write/file", "writable", None),
        ("cage/owner", "host/write/file", "writable", None),
        ("cage/reader", "host/write/file", "readable", None),
        ("cage/root", "/usr/bin/env", "readable", None),
        ("cage/root", "/etc/shadow", "undeclared", None),
        ("cage/root", "prefix/etc/aromba/config.toml", "hidden", Some("aromba")),
        ("cage/root", "host/read/way-out", "hidden", Some("link-leads-out")),
    ] {
        let found = explain(&[chore, path, "--json"]).json();
        assert_eq!((found["access"].as_str(), found["why"].as_str()), (Some(access), why), "{chore} {path}");
    }
    explain(&["cage/root", "prefix/etc/aromba"]).says("is hidden from cage/root").says("Aromba's own");
    explain(&["cage/root"]).says("Network").says("host/to-be-made").says("Hidden");
    assert!(!stage.host("to-be-made").exists());
}
