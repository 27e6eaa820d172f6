//! A skill's versions, each with what it changed.

use aromba_catalog::Digest;
use aromba_catalog::changes::{self, Change};
use aromba_catalog::trust::Release;
use jiff::Timestamp;
use serde::Serialize;

use crate::site::{Site, Withdrawal};

#[derive(Serialize)]
pub struct Version<'a> {
    pub version: String,
    released: Option<Timestamp>,
    url: Option<&'a str>,
    sha256: Option<Digest>,
    pub withdrawal: Option<Withdrawal<'a>>,
    /// Against the version before it. The first has none.
    changes: Option<Vec<Change>>,
    /// Whether an update to it is confirmed like a fresh install.
    needs_consent: bool,
}

impl<'a> Version<'a> {
    pub fn new(site: &Site<'a>, release: &'a Release, before: Option<&Release>) -> Self {
        let changes = before.map(|before| changes::between(&before.listing, &release.listing));
        let package = release.package.as_ref();
        Self {
            version: release.listing.manifest.version.to_string(),
            released: release.released,
            url: package.map(|package| package.url.as_str()),
            sha256: package.map(|package| package.sha256),
            withdrawal: site.withdrawal(release),
            needs_consent: changes.iter().flatten().any(|change| change.needs_consent),
            changes,
        }
    }
}
