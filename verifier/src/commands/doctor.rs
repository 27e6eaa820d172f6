//! `doctor`: builds real cages, and says which layers stand or what the host must allow.

use std::fs;

use aromba_cage::{Identity, Network, probe};
use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result};
use aromba_io::terminal::{GREEN, PLAIN, YELLOW};
use serde::Serialize;

use super::Context;
use crate::caged;

#[derive(Serialize)]
struct Report {
    kernel: String,
    /// As a receipt names them.
    layers: Vec<String>,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    /// Chores run even so.
    ok: bool,
    detail: String,
}

pub fn run(context: &Context) -> Result<Exit> {
    let is_root = rustix::process::geteuid().is_root();
    let identities: &[_] = if is_root { &[Identity::Root, Identity::Reader] } else { &[Identity::Caller; 2] };
    let attempt = |identity, network| {
        probe(identity, network).map_err(|error| {
            let message = format!("no chore can run, as the cage {error}; skills can still be installed");
            Error::new("no-cage", message, advice(&error, is_root))
        })
    };
    attempt(identities[0], Network::Proxied)?;
    let layers = attempt(identities[1], Network::None)?;

    let check = |name, detail: &str| Check { name, ok: true, detail: detail.into() };
    let checks = vec![
        check(
            "namespaces",
            if is_root { "mount, pid, ipc, uts and net" } else { "user, mount, pid, ipc, uts and net" },
        ),
        check("mounts", "a read-only root that holds only what is declared"),
        check(
            "identity",
            if is_root {
                "nobody, a folder's owner, or root with two capabilities"
            } else {
                "you, with no capabilities"
            },
        ),
        landlock(layers.landlock_offered),
        check("seccomp", "no mounts, namespaces, tracing or unix sockets"),
        check("hosts", "a loopback of its own for the proxy"),
        hard_links(),
    ];
    let kernel = rustix::system::uname().release().to_string_lossy().into_owned();
    let report = Report { kernel, layers: caged::layer_names(layers), checks };
    context.answer(&report, |page| {
        let row = |check: &Check| {
            let mark = if check.ok { (GREEN, "ok".into()) } else { (YELLOW, "weak".into()) };
            vec![mark, (PLAIN, check.name.into()), (PLAIN, check.detail.clone())]
        };
        page.line(format_args!("The cage works on this host (Linux {}).", report.kernel));
        page.table(2, &report.checks.iter().map(row).collect::<Vec<_>>());
    })
}

fn landlock(abi: u32) -> Check {
    let detail = match abi {
        0 => "absent, so chores rely on the other layers: add `landlock` to the kernel's `lsm=` list".into(),
        1 => "ABI 1, so chores that write rely on the other layers: Linux 5.19 or later mends that".into(),
        _ => format!("ABI {abi}"),
    };
    Check { name: "landlock", ok: abi > 1, detail }
}

fn hard_links() -> Check {
    let ok = caged::hard_links_are_protected();
    let detail = if ok {
        "users cannot link to the files of others"
    } else {
        "users can link to any file, so each run searches its paths first: set fs.protected_hardlinks=1"
    };
    Check { name: "hard-links", ok, detail: detail.into() }
}

fn advice(error: &aromba_cage::Error, is_root: bool) -> String {
    let is_set = |name: &str, value: &str| {
        fs::read_to_string(format!("/proc/sys/{}", name.replace('.', "/"))).is_ok_and(|set| set.trim() == value)
    };
    let kinds = ["mnt", "pid", "ipc", "uts", "net"].into_iter().chain((!is_root).then_some("user"));
    let exhausted = kinds.map(|kind| format!("user.max_{kind}_namespaces")).find(|name| is_set(name, "0"));
    if let Some(name) = exhausted {
        format!("the sysctl {name} is 0: raise it")
    } else if !is_root && is_set("kernel.apparmor_restrict_unprivileged_userns", "1") {
        "AppArmor keeps users from namespaces: install Aromba's .deb, which brings a profile, or run as root".into()
    } else if !is_root && is_set("kernel.unprivileged_userns_clone", "0") {
        "set the sysctl kernel.unprivileged_userns_clone to 1, or run as root".into()
    } else if error.cause.kind() == std::io::ErrorKind::Unsupported {
        "the cage needs Linux 5.15 or later, and no filter on its mount and Landlock calls".into()
    } else if error.step.contains("/proc") {
        "part of this container's /proc is masked: unmask it, or run on the host".into()
    } else {
        "in a container, allow namespaces and mounts (LXC's nesting, Docker's --privileged), or run on the host".into()
    }
}
