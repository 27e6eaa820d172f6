//! All that a server keeps: settings, the pinned catalog, and each installed skill with its record.

pub mod catalog;
mod commit;
pub mod config;
pub mod document;
mod layout;
mod models;
mod record;
pub mod room;
mod secrets;
pub mod tree;

use std::cell::Cell;
use std::ops::Deref;
use std::thread::JoinHandle;

use aromba_catalog::package::Files;
use aromba_catalog::{Error, Listing, Result};
use aromba_io::lock::{Lock, Sharing};
pub use layout::Store;
pub use record::Record;

/// The store, held against every other change. Changing what is installed takes one.
pub struct Locked<'a> {
    store: &'a Store,
    /// The thread that is writing a refreshed index.
    keeping: Cell<Option<JoinHandle<Result<()>>>>,
    _lock: Lock,
}

impl Deref for Locked<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

/// An enabled, unrevoked skill, with the very bytes that were checked against its record.
pub struct Loaded {
    pub record: Record,
    pub files: Files,
}

impl Loaded {
    pub fn listing(&self) -> &Listing {
        &self.record.listing
    }
}

impl Store {
    /// Waits for other changes to end, then finishes or takes back one that was interrupted.
    pub fn lock(&self) -> Result<Locked<'_>> {
        if !self.var().exists() {
            return Err(self.not_initialized());
        }
        self.recovered(Lock::wait(self.var(), Sharing::Exclusive)?)
    }

    fn recovered(&self, lock: Lock) -> Result<Locked<'_>> {
        let locked = Locked { store: self, keeping: Cell::default(), _lock: lock };
        locked.recover().map(|()| locked)
    }

    /// For readers: recovers from an interrupted change, but waits for no change that is still under way.
    pub fn settle(&self) -> Result<()> {
        if self.pending_changes()?.is_empty() {
            return Ok(());
        }
        let lock = Lock::try_take(self.var(), Sharing::Exclusive)?;
        lock.map_or(Ok(()), |lock| self.recovered(lock).map(drop))
    }

    /// Reads a skill to run it or show its text. It takes no lock, unless it meets an update in mid-step.
    pub fn load(&self, name: &str) -> Result<Loaded> {
        let attempt = || {
            let record = self.installed(name)?;
            self.require_usable(&record)?;
            let files = tree::read_checked(&self.skill(name), &record)?;
            Ok::<_, Error>(Loaded { record, files })
        };
        match attempt() {
            Err(error) if error.code == tree::CHANGED => self.lock().and_then(|_locked| attempt()),
            other => other,
        }
    }

    /// How a skill's folder, and the files that it fetched, differ from its record.
    pub fn differences(&self, record: &Record) -> Result<Vec<tree::Difference>> {
        let mut differences = tree::compare(&self.skill(record.name()), record)?;
        for file in self.fetched_files(&record.listing)? {
            differences.extend(file.compare()?);
        }
        differences.extend(self.stray_models(&record.listing)?);
        Ok(differences)
    }

    /// Refuses a skill that is revoked or disabled.
    pub fn require_usable(&self, record: &Record) -> Result<()> {
        self.head()?.require_usable(record)
    }

    fn not_initialized(&self) -> Error {
        let message = format!("no catalog is set up in {}", self.var().display());
        Error::new("not-initialized", message, "run `aromba-verify init CATALOG --trust FINGERPRINT`")
    }
}
