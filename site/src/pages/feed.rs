//! The Atom feed of releases.

use std::cmp::Reverse;

use aromba_catalog::trust::Release;
use aromba_catalog::{Digest, Result, limits};
use jiff::Timestamp;
use serde::Serialize;

use super::versions::Version;
use crate::Skill;
use crate::site::Site;

#[derive(Serialize)]
struct Item<'a> {
    id: String,
    name: &'a str,
    description: &'a str,
    updated: Timestamp,
    release: Version<'a>,
}

pub fn write(site: &Site) -> Result<()> {
    let index = site.catalog.index;
    let fingerprint = index.root().fingerprint();
    let time = |release: &Release| release.released.unwrap_or(index.published());
    let mut steps: Vec<_> = site.catalog.skills.iter().flat_map(Skill::steps).collect();
    steps.sort_by_key(|(release, _)| Reverse(time(release)));
    steps.truncate(limits::FEED_RELEASES);

    let items = steps.into_iter().map(|(release, before)| Item {
        id: uuid(&format!("{fingerprint} {}", release.listing)),
        name: release.listing.name(),
        description: &release.listing.manifest.description,
        updated: time(release),
        release: Version::new(site, release, before),
    });
    let items: Vec<Item> = items.collect();
    let updated = items.first().map_or(index.published(), |newest| newest.updated);
    site.write_page("feed.xml", "feed.xml", tera::context! { items, updated, id => &uuid(&fingerprint.to_string()) })
}

/// A name-based UUID of version 8. It outlasts a change of the catalog's address, so readers see no release twice.
fn uuid(name: &str) -> String {
    let hex = Digest::of(name.as_bytes()).to_string();
    format!("urn:uuid:{}-{}-8{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..32])
}
