//! Looks on this host for the signs that manifests list under `suggest.when`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use aromba_catalog::manifest::Evidence;
use aromba_catalog::{Listing, words};

use super::host::find_program;
use crate::caged;
use crate::store::config::Config;

/// Looks for each sign once, however many skills name it.
pub struct Scan<'a> {
    config: &'a Config,
    seen: BTreeMap<Evidence, Option<String>>,
}

impl<'a> Scan<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, seen: BTreeMap::new() }
    }

    /// The signs for a skill that this host shows, in words.
    pub fn evidence_for(&mut self, listing: &Listing) -> Vec<String> {
        let look =
            |sign: &Evidence| self.seen.entry(sign.clone()).or_insert_with(|| look_for(sign, self.config)).clone();
        listing.manifest.suggest.when.iter().filter_map(look).collect()
    }
}

fn look_for(sign: &Evidence, config: &Config) -> Option<String> {
    static PORTS: LazyLock<BTreeSet<u16>> = LazyLock::new(listening_ports);
    static CONTAINERS: LazyLock<String> =
        LazyLock::new(|| caged::ask_host(&["docker", "ps", "--format", "{{.Names}} {{.Image}}"]));
    let is_shown = match sign {
        Evidence::Binary(program) => find_program(program, config).is_some(),
        Evidence::Port(port) => PORTS.contains(port),
        // A container is known by its name, or by a part of its image's: `bitnami/postgres:16`.
        Evidence::Container(name) => CONTAINERS.split([' ', '\n', '/', ':', '@']).any(|part| part == name),
        Evidence::Path(pattern) => {
            return caged::expand(pattern.as_ref()).first().map(|path| format!("{} exists", path.display()));
        }
    };
    is_shown.then(|| words::evidence(sign))
}

/// A line of the kernel's tables is `0: 0100007F:1538 00000000:0000 0A …`, where the state 0A is "listening".
fn listening_ports() -> BTreeSet<u16> {
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(|table| fs::read_to_string(table).unwrap_or_default());
    let port = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, _, "0A", ..] => u16::from_str_radix(local.rsplit(':').next()?, 16).ok(),
        _ => None,
    };
    tables.iter().flat_map(|table| table.lines()).filter_map(port).collect()
}
