//! Whatever a header says, a skill that is accepted gives its chore nothing that the manifest did not show.

use aromba_catalog::check::Skill;
use aromba_catalog::grant::Grant;
use aromba_catalog::network::Network;
use aromba_catalog::path::PathPattern;
use aromba_tests::Draft;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::paths::{PATHS, covers, pattern};

const ASKS: &[&str] = &["systemctl is-active nginx", "systemctl is-active cron", "systemctl is-active {unit}"];
const HOSTS: &[&str] = &["a.test", "*.a.test", "x.a.test", "*.x.a.test", "a.test:443", "a.test:8080", "ba.test"];

/// The grant of a chore with this header under these permissions, unless the skill is refused as too wide.
fn granted(permissions: &str, header: &str) -> Option<Grant> {
    let draft = Draft::new("subject").permissions(permissions).chore("work", "yellow", header, "true");
    match Skill::accept(draft.files(), false) {
        Ok(skill) => Some(skill.listing().grant(&skill.listing().chores[0])),
        Err(error) => {
            let reasons = ["wider-than-manifest", "undeclared-ask", "hosts-without-network"];
            assert!(reasons.contains(&&*error.code), "{error}");
            None
        }
    }
}

/// A line of TOML, or none.
fn line(key: &str, value: Option<impl std::fmt::Debug>) -> String {
    value.map(|value| format!("{key} = {value:?}\n")).unwrap_or_default()
}

fn paths() -> impl Strategy<Value = Vec<String>> {
    vec(pattern().prop_map(|pattern| format!("/srv{pattern}")), 0..3)
}

fn reaches(network: &Network, name: &str, port: u16) -> bool {
    match network {
        Network::None => false,
        Network::Hosts(hosts) => hosts.iter().any(|host| host.allows(name, port)),
        Network::Any => true,
    }
}

proptest! {
    #![proptest_config(crate::cases(400))]

    #[test]
    fn a_chore_reads_and_writes_nowhere_beyond_its_manifest(
        (reads, writes) in (paths(), paths()), (own_reads, own_writes) in (option::of(paths()), option::of(paths())),
    ) {
        let permissions = line("paths_read", Some(&reads)) + &line("paths_write", Some(&writes));
        prop_assert!(granted(&permissions, &permissions).is_some(), "the manifest's own paths are within it");
        let header = line("paths_read", own_reads) + &line("paths_write", own_writes);
        let Some(grant) = granted(&permissions, &header) else { return Ok(()) };
        for path in PATHS.iter().map(|path| format!("/srv{path}")) {
            let shown = |list: &[String]| list.iter().any(|text| covers(&text.parse().unwrap(), &path));
            let given = |list: &[PathPattern]| list.iter().any(|pattern| covers(pattern, &path));
            prop_assert!(!given(&grant.paths_write) || shown(&writes), "writes {}", path);
            prop_assert!(!given(&grant.paths_read) || shown(&reads) || shown(&writes), "reads {}", path);
        }
    }

    #[test]
    fn a_chore_reaches_no_host_beyond_its_manifest(
        network: bool, hosts in subsequence(HOSTS, 0..3),
        own_network: Option<bool>, own_hosts in option::of(subsequence(HOSTS, 0..2)),
    ) {
        let permissions = line("network", Some(network)) + &line("hosts", network.then_some(&hosts));
        let ceiling = granted(&permissions, "").unwrap().network;
        let header = line("network", own_network) + &line("hosts", own_hosts);
        let Some(grant) = granted(&permissions, &header) else { return Ok(()) };
        for name in ["a.test", "x.a.test", "y.a.test", "y.x.a.test", "ba.test", "other.test"] {
            for port in [80, 443, 8080] {
                prop_assert!(!reaches(&grant.network, name, port) || reaches(&ceiling, name, port), "{name}:{port}");
            }
        }
    }

    #[test]
    fn a_chore_asks_exactly_what_its_manifest_covers(asks in subsequence(ASKS, 0..3), own in select(ASKS)) {
        let is_shown = asks.contains(&own) || asks.contains(&"systemctl is-active {unit}");
        prop_assert_eq!(granted(&line("asks", Some(asks)), &line("asks", Some([own]))).is_some(), is_shown);
    }
}
