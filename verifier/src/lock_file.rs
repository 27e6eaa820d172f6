//! A lock file: one server's catalog, packages and chore settings, and the steps that bring another server to it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use aromba_catalog::name::SYSTEM;
use aromba_catalog::{Digest, Error, Listing, Result, is_default, limits, text};
use aromba_io::files;
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::chores::Choices;
use crate::install::pinning;
use crate::store::document::{self, Format};
use crate::store::{Record, Store};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockFile {
    format: Format,
    /// Used only by a server that has no catalog yet.
    pub catalog: String,
    pub fingerprint: Digest,
    pub skills: BTreeMap<String, LockedSkill>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockedSkill {
    pub version: Version,
    pub sha256: Digest,
    pub enabled: bool,
    /// A chore that is left out is off, with its defaults.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chores: BTreeMap<String, Choices>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Pin,
    Install,
    Update,
    Repair,
    Enable,
    Disable,
    Set,
    Remove,
}

/// One way in which a server differs from the lock file.
#[derive(Serialize)]
pub struct Step {
    pub action: Action,
    /// A catalog, a skill, or `skill/chore`.
    pub name: String,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.action.serialize(&mut *f)?;
        write!(f, " {}", self.name)
    }
}

impl LockFile {
    /// It holds no secret, PIN or approval: those are each server's own.
    pub fn of(store: &Store) -> Result<Self> {
        let fingerprint = store.head()?.root.fingerprint();
        let mut skills = BTreeMap::new();
        for record in store.all_installed()? {
            let mut chores = choices_of(store, &record)?;
            chores.retain(|_, choices| !is_default(choices));
            let (version, sha256, enabled) = (record.version().clone(), record.sha256, record.enabled);
            skills.insert(record.name().into(), LockedSkill { version, sha256, enabled, chores });
        }
        Ok(Self { format: Format, catalog: text::shown_address(&store.config()?.catalog), fingerprint, skills })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let lock: Self = document::parse(path, files::read_text(path, limits::SETTINGS_FILE)?.as_bytes())?;
        if lock.skills.get(SYSTEM).is_some_and(|system| !system.enabled) {
            return Err(Error::new("system-required", "the lock file disables `system`", "set its `enabled` to true"));
        }
        Ok(lock)
    }

    /// All that differs, found offline and with nothing changed. `prune` counts skills that the file does not name.
    pub fn steps(&self, store: &Store, prune: bool) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        let mut add = |action, name: &str| steps.push(Step { action, name: name.into() });
        if !pinning::is_pinned(store, self.fingerprint, false)? {
            add(Action::Pin, &self.catalog);
        }
        for (name, wanted) in &self.skills {
            let record = store.record(name)?;
            match &record {
                None => add(Action::Install, name),
                Some(record) if record.sha256 != wanted.sha256 => add(Action::Update, name),
                Some(record) if !store.differences(record)?.is_empty() => add(Action::Repair, name),
                Some(_) => {}
            }
            if record.as_ref().is_none_or(|record| record.enabled) != wanted.enabled {
                add(if wanted.enabled { Action::Enable } else { Action::Disable }, name);
            }
            let held = record.as_ref().map(|record| choices_of(store, record)).transpose()?.unwrap_or_default();
            let to_hold = match record.filter(|record| record.sha256 == wanted.sha256) {
                Some(record) => wanted.checked_choices(&record.listing)?,
                None => {
                    held.keys().map(|chore| (chore.clone(), Choices::default())).chain(wanted.chores.clone()).collect()
                }
            };
            for (chore, choices) in to_hold {
                if held.get(&chore).cloned().unwrap_or_default() != choices {
                    add(Action::Set, &format!("{name}/{chore}"));
                }
            }
        }
        for name in store.installed_names()? {
            if prune && name != SYSTEM && !self.skills.contains_key(&name) {
                add(Action::Remove, &name);
            }
        }
        Ok(steps)
    }
}

impl LockedSkill {
    /// The settings for each of the skill's chores, judged as `chore set` would.
    pub fn checked_choices(&self, listing: &Listing) -> Result<BTreeMap<String, Choices>> {
        if let Some(unknown) = self.chores.keys().find(|name| listing.chore(name).is_none()) {
            let message = format!("the lock file sets `{unknown}`, which is no chore of {listing}");
            return Err(Error::new("unknown-chore", message, "remove it from the file, or freeze again"));
        }
        let checked = |chore: &aromba_catalog::chore::Chore| {
            Ok((chore.name.clone(), self.chores.get(&chore.name).cloned().unwrap_or_default().checked(listing, chore)?))
        };
        listing.chores.iter().map(checked).collect()
    }
}

fn choices_of(store: &Store, record: &Record) -> Result<BTreeMap<String, Choices>> {
    let names = record.listing.chores.iter().map(|chore| &chore.name);
    names.map(|name| Ok((name.clone(), store.chore_settings(record.name(), name)?.choices))).collect()
}
