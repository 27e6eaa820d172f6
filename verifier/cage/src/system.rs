//! The part of the host that any program needs.

use std::path::Path;
use std::time::Duration;

use rustix::io::Errno;

use crate::{Access, Ending, Entry, Error, Identity, Layers, Limits, Network, Plan, What, start, trace};

/// `/etc` is shown by list, since a mask over one of its files vanishes when the host replaces that file.
const ALWAYS: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/group",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/os-release",
    "/etc/passwd",
];

/// The bundle is named apart from its folder, as it may be a link into another tree.
const FOR_TLS: &[&str] = &[
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/ssl/openssl.cnf",
];

const FOR_NAMES: &[&str] =
    &["/etc/gai.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/protocols", "/etc/resolv.conf", "/etc/services"];

/// Programs, libraries and the short list from `/etc`, all read-only. What the host lacks is left out.
pub fn system_entries(network: Network) -> Vec<Entry<'static>> {
    let lists: &[&[&str]] = match network {
        Network::None => &[ALWAYS],
        Network::Proxied => &[ALWAYS, FOR_TLS],
        Network::Host => &[ALWAYS, FOR_TLS, FOR_NAMES],
    };
    let traces = lists.iter().copied().flatten().filter_map(|path| trace(Path::new(path)).ok());
    traces.flat_map(|trace| trace.entries(Access::Read)).collect()
}

/// Runs an empty script in a real cage, and says which layers stood.
pub fn probe(identity: Identity, network: Network) -> Result<Layers, Error> {
    let mut entries = system_entries(network);
    entries.push(Entry::new("/tmp", What::Scratch { bytes: 1 << 20 }));
    let cage = start(&Plan {
        entries,
        identity,
        network,
        command: ["/bin/sh", "-c", ":"].map(Into::into).into(),
        environment: Vec::new(),
        working_folder: "/".into(),
        merge_stderr: true,
        limits: Limits { time: Duration::from_secs(30), tasks: 64, output_bytes: 1 << 20 },
    })?;
    let layers = cage.layers;
    match cage.wait(|_, _| {})? {
        Ending::Exited(0) => Ok(layers),
        ending => Err(Error::new(format!("run /bin/sh to its end ({ending:?})"), Errno::NOEXEC)),
    }
}
