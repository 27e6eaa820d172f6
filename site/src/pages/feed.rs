//! The Atom feed of releases.

use std::cmp::Reverse;

use aromba_catalog::trust::Release;
use aromba_catalog::{Digest, Result, limits};
use jiff::Timestamp;
use serde::Serialize;

use super::versions::Version;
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
    let time = |releases: &[Release]| releases[0].released.unwrap_or(index.published());

    // Each release with those before it.
    let skills = site.catalog.skills.iter();
    let mut releases: Vec<_> = skills.flat_map(|one| (0..one.versions.len()).map(|at| &one.versions[at..])).collect();
    releases.sort_by_key(|releases| Reverse(time(releases)));
    releases.truncate(limits::FEED_RELEASES);

    let items = releases.into_iter().map(|releases| Item {
        id: uuid(&format!("{fingerprint} {}", releases[0].listing)),
        name: releases[0].listing.name(),
        description: &releases[0].listing.manifest.description,
        updated: time(releases),
        release: Version::new(site, releases),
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
