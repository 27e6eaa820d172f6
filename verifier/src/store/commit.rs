//! Installs and removals, each one atomic and durable step.
//!
//! A skill's files and its record may lie on two file systems, so no single rename can change both. The new record
//! waits in `pending/` while the new files are staged. Swapping the folders is the step: whoever next takes the lock
//! finishes the install if the folder matches the pending record, and otherwise takes it back. A removal's step is the
//! move of the record into `pending/`, which needs no free space.

use std::fs;
use std::path::{Path, PathBuf};

use aromba_catalog::{Digest, Error, Result};
use aromba_io::{PathContext, durable, files, terminal};
use jiff::Timestamp;
use rustix::fs::{CWD, RenameFlags};

use super::document::{self, Format};
use super::{Locked, Record, Store, tree};
use crate::consent::Approved;
use crate::hooks;

const INSTALL: &str = "install";
const REMOVE: &str = "remove";
const PURGE: &str = "purge";

impl Store {
    /// Files named `SKILL.STEP`.
    pub(super) fn pending_changes(&self) -> Result<Vec<String>> {
        files::names_in(&self.pending())
    }

    fn pending_path(&self, name: &str, step: &str) -> PathBuf {
        self.pending().join(format!("{name}.{step}"))
    }

    fn staging(&self, name: &str) -> PathBuf {
        self.skills().join(format!("{}{name}", durable::UNFINISHED))
    }

    /// Refuses to install over a folder that is somebody else's.
    pub fn require_place_for(&self, name: &str) -> Result<()> {
        let folder = self.skill(name);
        if self.is_installed(name) || folder.symlink_metadata().is_err() {
            return Ok(());
        }
        let message = format!("{} exists, and Aromba did not install it", folder.display());
        Err(Error::new("folder-taken", message, "move it away, and install again"))
    }
}

impl Locked<'_> {
    /// Installs, updates or repairs. `room_mb` is what a capability may fetch.
    pub fn install(&self, approved: &Approved, catalog: Digest, room_mb: f64) -> Result<()> {
        let record = self.record_for(approved, catalog)?;
        let name = record.name();
        self.require_place_for(name)?;
        if let Err(error) = self.stage_and_swap(approved, &record, room_mb) {
            // If this fails too, the next command recovers. The first error is the one to tell.
            let _ = (self.catalog_kept(), self.recover());
            return Err(error);
        }
        self.finish_install(name)
    }

    fn record_for(&self, approved: &Approved, catalog: Digest) -> Result<Record> {
        let (skill, sha256) = (approved.package().skill(), approved.package().sha256());
        let listing = skill.listing().clone();
        let before = self.record(listing.name())?;
        let enabled = before.as_ref().is_none_or(|before| before.enabled);
        let mut known_versions =
            before.filter(|before| before.catalog == catalog).map(|before| before.known_versions).unwrap_or_default();
        known_versions.insert(listing.manifest.version.clone(), sha256);
        let files = skill.files().iter().map(|(path, bytes)| (path.clone(), Digest::of(bytes))).collect();
        Ok(Record {
            format: Format,
            catalog,
            sha256,
            installed: Timestamp::now(),
            enabled,
            listing,
            files,
            known_versions,
        })
    }

    fn stage_and_swap(&self, approved: &Approved, record: &Record, room_mb: f64) -> Result<()> {
        let name = record.name();
        let (pending, staging, folder) = (self.pending_path(name, INSTALL), self.staging(name), self.skill(name));
        tree::write_new(&pending, 0o600, &document::line(record))?;
        self.fetch_models(&record.listing, room_mb)?;
        files::remove(&staging)?;
        let mut unsynced = tree::write(&staging, approved.package().skill().files())?;
        unsynced.extend([pending, self.pending()]);
        durable::sync_all(&unsynced)?;
        self.catalog_kept()?;

        let is_ours = self.is_installed(name) && folder.symlink_metadata().is_ok();
        let how = if is_ours { RenameFlags::EXCHANGE } else { RenameFlags::NOREPLACE };
        rustix::fs::renameat_with(CWD, &staging, CWD, &folder, how).at("replace", &folder)
    }

    fn finish_install(&self, name: &str) -> Result<()> {
        durable::sync(&self.skills())?;
        files::remove(&self.staging(name))?;
        rename(&self.pending_path(name, INSTALL), &self.record_path(name))?;
        durable::sync(&self.records())?;
        self.sweep_models(name)?;
        hooks::skill_changed(self, name)
    }

    fn take_back_install(&self, name: &str) -> Result<()> {
        files::remove(&self.staging(name))?;
        self.sweep_models(name)?;
        files::remove(&self.pending_path(name, INSTALL))
    }

    /// Removes an installed skill; with `purge`, also what it left behind.
    pub fn remove(&self, name: &str, purge: bool) -> Result<()> {
        let step = if purge { PURGE } else { REMOVE };
        rename(&self.record_path(name), &self.pending_path(name, step))?;
        self.finish_removal(name, step)
    }

    fn finish_removal(&self, name: &str, step: &str) -> Result<()> {
        durable::sync_all(&[self.pending(), self.records()])?;
        remove_durably(&self.taken_by_remove(name))?;
        if step == PURGE {
            self.purge(name)?;
        }
        let followed = hooks::skill_changed(self, name);
        files::remove(&self.pending_path(name, step))?;
        durable::sync(&self.pending())?;
        followed
    }

    /// Removes the state, receipts and snapshots of a skill.
    pub fn purge(&self, name: &str) -> Result<()> {
        remove_durably(&self.taken_by_purge(name))
    }

    pub(super) fn recover(&self) -> Result<()> {
        for change in self.pending_changes()? {
            let recovered = match change.rsplit_once('.') {
                Some((name, INSTALL)) if self.was_swapped(name)? => self.finish_install(name),
                Some((name, INSTALL)) => self.take_back_install(name),
                Some((name, step @ (REMOVE | PURGE))) => self.finish_removal(name, step),
                _ => Ok(()),
            };
            // Once the change itself is whole, trouble with its timers must not block every later command.
            match recovered {
                Err(error) if !self.pending().join(&change).exists() => terminal::warn(error),
                other => other?,
            }
        }
        durable::sweep(self.var())?;
        durable::sweep(&self.records())
    }

    fn was_swapped(&self, name: &str) -> Result<bool> {
        match document::read::<Record>(&self.pending_path(name, INSTALL)) {
            Ok(Some(record)) => Ok(tree::compare(&self.skill(name), &record)?.is_empty()),
            // The record is synced before the swap, so a torn one was never swapped.
            Err(error) if error.code != "malformed" => Err(error),
            _ => Ok(false),
        }
    }
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).at("write", to)
}

fn remove_durably(paths: &[PathBuf]) -> Result<()> {
    for path in paths.iter().filter(|path| path.symlink_metadata().is_ok()) {
        files::remove(path)?;
        durable::sync(durable::folder_of(path))?;
    }
    Ok(())
}
