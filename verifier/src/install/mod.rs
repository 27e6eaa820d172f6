//! From a name to an installed skill: refresh, judge, verify, and after consent, commit.

pub mod bundle;
pub mod enabling;
pub mod evidence;
pub mod host;
pub mod pinning;
mod report;
mod wanted;

use std::collections::BTreeMap;
use std::sync::Arc;

use aromba_catalog::check::{self, Problem};
use aromba_catalog::name::SYSTEM;
use aromba_catalog::trust::{Release, Source, VerifiedIndex, VerifiedPackage};
use aromba_catalog::{Error, Listing, Result};
use aromba_io::terminal;
pub use report::{Outcome, Report};
use semver::Version;
pub use wanted::{Wanted, distinct, named_or_installed};

use crate::consent::{Approved, Proposal};
use crate::hooks;
use crate::store::config::Config;
use crate::store::{Locked, Record};

/// A locked store with a current index.
pub struct Installer<'a> {
    pub store: &'a Locked<'a>,
    pub index: Arc<VerifiedIndex>,
    source: Box<dyn Source>,
    config: Config,
    aromba: Option<Version>,
    /// What each skill will weigh once all that was proposed is installed.
    weights: BTreeMap<String, f64>,
}

/// Refreshes the catalog, and lets the owner's alerts follow whether that worked or not.
pub fn refresh(store: &Locked, source: &mut dyn Source) -> Result<(Arc<VerifiedIndex>, bool)> {
    let refreshed = store.refresh(source);
    let followed = follow_refresh(store);
    refreshed.and_then(|refreshed| followed.map(|()| refreshed))
}

fn follow_refresh(store: &Locked) -> Result<()> {
    store.catalog_kept().and(hooks::refreshed(store))
}

/// However an install ends, what its refresh learned is kept, and the owner's alerts follow.
impl Drop for Installer<'_> {
    fn drop(&mut self) {
        follow_refresh(self.store).unwrap_or_else(terminal::warn);
    }
}

impl<'a> Installer<'a> {
    pub fn refreshed(store: &'a Locked<'a>, aromba_version: Option<&str>) -> Result<Self> {
        let config = store.config()?;
        let mut source = config.source();
        let weights =
            store.all_installed()?.iter().map(|record| (record.name().into(), store.weight_mb(record))).collect();
        let (index, _) =
            store.refresh(&mut *source).inspect_err(|_| follow_refresh(store).unwrap_or_else(terminal::warn))?;
        Ok(Self { store, index, source, config, aromba: host::aromba_version(aromba_version), weights })
    }

    /// Notes a skill that needs no change. If its last install was killed after the commit, its timers are set now.
    pub fn leave_unchanged(&self, record: &Record, report: &mut Report) -> Result<()> {
        self.store.catalog_kept()?;
        report.unchanged(record);
        hooks::skill_changed(self.store, record.name())
    }

    pub fn resolve(&mut self, wanted: &Wanted) -> Result<Release> {
        wanted.resolve(&self.index, &mut *self.source)
    }

    /// Whether `release` would change anything. An older version does only if it was named.
    pub fn is_news(&self, release: &Release, installed: &Record, version_named: bool) -> Result<bool> {
        let (version, sha256) = (&release.listing.manifest.version, release.package_ref()?.sha256);
        let known =
            installed.known_versions.get(version).filter(|_| installed.catalog == self.index.root().fingerprint());
        if known.is_some_and(|known| *known != sha256) {
            let message = format!(
                "the catalog offers {} with other bytes than were installed under that version",
                release.listing
            );
            return Err(Error::new(
                "version-changed",
                message,
                "a published version never changes; tell the catalog's maintainer",
            ));
        }
        let is_same = installed.sha256 == sha256 && installed.listing == release.listing;
        Ok(!is_same && (version_named || version >= installed.version()))
    }

    /// All that can be judged before a download: whether the catalog still offers it, and this server can take it.
    pub fn admit(&mut self, release: &Release) -> Result<()> {
        let listing = &release.listing;
        self.index.require_available(release)?;
        host::require_release(listing, self.aromba.as_ref())?;
        host::require_programs(listing, &self.config)?;
        self.store.capability_files(listing)?;
        self.store.require_place_for(listing.name())?;
        self.require_own_chore_names(listing)?;
        host::require_room(listing, self.room_for(listing.name()), &self.config)?;
        self.weights.insert(listing.name().into(), listing.manifest.weight.disk_mb);
        Ok(())
    }

    /// Downloads and verifies.
    pub fn propose(&mut self, release: &Release) -> Result<Proposal> {
        let package = VerifiedPackage::fetch(&mut *self.source, &self.index, release)?;
        Ok(Proposal { package, replaces: self.store.record(release.listing.name())? })
    }

    /// The installed version again. A yanked one can be repaired, as that is no new install.
    pub fn propose_repair(&mut self, record: &Record) -> Result<Proposal> {
        let release = self.resolve(&Wanted { name: record.name().into(), version: Some(record.version().clone()) })?;
        self.is_news(&release, record, true)?;
        match self.index.require_available(&release) {
            Err(error) if error.code != "yanked" => Err(error),
            _ => self.propose(&release),
        }
    }

    pub fn commit(&mut self, approved: &Approved, report: &mut Report) -> Result<()> {
        let name = approved.package().skill().listing().name();
        // What was let in once can be repaired, even if the budget has been lowered since.
        let same = approved.replaces().filter(|before| before.sha256 == approved.package().sha256());
        let room = self.room_for(name).max(same.map_or(0.0, |before| before.listing.manifest.weight.disk_mb));
        self.store.install(approved, self.index.root().fingerprint(), room)?;
        let record = self.store.installed(name)?;
        self.weights.insert(name.into(), self.store.weight_mb(&record));
        report.committed(&record, approved.replaces());
        Ok(())
    }

    fn room_for(&self, name: &str) -> f64 {
        let others = self.weights.iter().filter(|(other, _)| *other != name).map(|(_, weight)| weight);
        self.config.skills_budget_mb as f64 - others.sum::<f64>()
    }

    fn require_own_chore_names(&self, listing: &Listing) -> Result<()> {
        let system = self.index.find(SYSTEM).ok().flatten();
        let find = |name: &str| system.as_ref().map(|system| &system.listing).filter(|_| name == SYSTEM);
        let clash = check::check_among(listing, find).into_iter().find(Problem::is_error);
        clash.map_or(Ok(()), |problem| Err(problem.into_error(&Default::default()).about(listing)))
    }
}
