//! The record of an installed skill: its ceiling as it was approved, and every file's digest.

use std::collections::BTreeMap;
use std::path::PathBuf;

use aromba_catalog::limits::MIB;
use aromba_catalog::{Digest, Error, Listing, Result, name, text};
use aromba_io::files;
use jiff::Timestamp;
use semver::Version;
use serde::{Deserialize, Serialize};

use super::document::{self, Format};
use super::{Locked, Store};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: Format,
    /// The fingerprint of the catalog that it came from.
    pub catalog: Digest,
    /// The package's digest.
    pub sha256: Digest,
    pub installed: Timestamp,
    pub enabled: bool,
    pub listing: Listing,
    pub files: BTreeMap<String, Digest>,
    /// Every version that was installed from this catalog, so that none comes back with other bytes.
    pub known_versions: BTreeMap<Version, Digest>,
}

impl Record {
    pub fn name(&self) -> &str {
        self.listing.name()
    }

    pub fn version(&self) -> &Version {
        &self.listing.manifest.version
    }
}

impl Store {
    pub(super) fn record_path(&self, name: &str) -> PathBuf {
        self.records().join(format!("{name}.json"))
    }

    /// Whether a skill has a record, even one that no longer reads.
    pub fn is_installed(&self, name: &str) -> bool {
        name::is_name(name) && self.record_path(name).exists()
    }

    pub fn record(&self, name: &str) -> Result<Option<Record>> {
        if name::is_name(name) { document::read(&self.record_path(name)) } else { Ok(None) }
    }

    /// [`Self::record`], where absence is an error.
    pub fn installed(&self, name: &str) -> Result<Record> {
        self.record(name)?.ok_or_else(|| self.not_installed(name))
    }

    pub fn not_installed(&self, name: &str) -> Error {
        let offered = self.index().ok().and_then(|index| index.find(name).ok().flatten());
        if let Some(bundle) = offered.filter(|release| !release.listing.manifest.members.is_empty()) {
            let hint = format!("name its members: {}", text::list(&bundle.listing.manifest.members));
            return Error::new("not-installed", format!("`{name}` is a bundle, which is never installed itself"), hint);
        }
        let names = self.installed_names().unwrap_or_default();
        let hint = text::did_you_mean(name, names.iter().map(String::as_str))
            .unwrap_or_else(|| format!("install it with `aromba-verify install {name}`"));
        Error::new("not-installed", format!("`{name}` is not installed"), hint)
    }

    pub fn installed_names(&self) -> Result<Vec<String>> {
        let files = files::names_in(&self.records())?;
        let mut names: Vec<String> =
            files.iter().filter_map(|file| file.strip_suffix(".json")).map(String::from).collect();
        names.sort();
        Ok(names)
    }

    /// Every record, by name.
    pub fn all_installed(&self) -> Result<Vec<Record>> {
        self.installed_names()?.iter().filter_map(|name| self.record(name).transpose()).collect()
    }

    /// The records of the skills that are enabled, and not revoked.
    pub fn all_usable(&self) -> Result<Vec<Record>> {
        let head = self.head()?;
        Ok(self.all_installed()?.into_iter().filter(|record| head.require_usable(record).is_ok()).collect())
    }

    /// What a skill counts against the budget: its stated weight, or what it fetched if that is more.
    pub fn weight_mb(&self, record: &Record) -> f64 {
        record.listing.manifest.weight.disk_mb.max(self.fetched_bytes(record) as f64 / MIB as f64)
    }
}

impl Locked<'_> {
    pub fn set_enabled(&self, record: Record, enabled: bool) -> Result<()> {
        document::write(&self.record_path(record.name()), &Record { enabled, ..record })
    }
}
