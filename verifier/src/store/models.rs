//! A capability's program and model. Each is named after its digest, so an update never changes one in place.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use aromba_catalog::digest::Hasher;
use aromba_catalog::limits::{Limit, MIB};
use aromba_catalog::{Digest, Error, Listing, Result};
use aromba_io::{PathContext, durable, files};

use super::tree::{Difference, Fault, open_regular};
use super::{Locked, Record, Store};
use crate::worker::Worker;

/// This machine's architecture, as manifests name it.
const ARCH: &str = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };

/// A file that a capability brings.
pub struct Fetched {
    pub url: String,
    pub sha256: Digest,
    pub path: PathBuf,
    mode: u32,
}

pub struct CapabilityFiles {
    pub program: Fetched,
    pub model: Option<Fetched>,
}

impl Fetched {
    /// Hashes the file on disk against its digest.
    pub fn compare(&self) -> Result<Option<Difference>> {
        let fault = match open_regular(&self.path)? {
            Ok(file) if files::digest(&file).at("read", &self.path)? == self.sha256 => return Ok(None),
            Ok(_) => Fault::Changed,
            Err(fault) => fault,
        };
        Ok(Some(Difference { path: self.path.clone(), fault }))
    }

    /// Hashes while it copies, and keeps the file only if the digest is the signed one.
    fn download(&self, worker: &mut Worker, limit: Limit) -> Result<()> {
        let (path, folder) = (&self.path, durable::folder_of(&self.path));
        let unfinished = tempfile::Builder::new().prefix(durable::UNFINISHED).tempfile_in(folder).at("write", path)?;
        let file = unfinished.as_file();
        let (mut stream, mut hasher) = (durable::Streaming::new(file), Hasher::default());
        worker.download(&self.url, limit, &mut |piece| {
            hasher.update(piece);
            stream.write(piece).at("write", path)
        })?;
        let found = hasher.finish();
        if found != self.sha256 {
            let message = format!("{} has the digest {found}, but the signed manifest says {}", self.url, self.sha256);
            return Err(Error::new("capability-mismatch", message, "nothing was kept; tell the catalog's maintainer"));
        }
        file.set_permissions(Permissions::from_mode(self.mode)).and_then(|()| file.sync_all()).at("write", path)?;
        unfinished.persist(path).map_err(|failure| failure.error).at("write", path)?;
        durable::sync(folder)
    }

    fn size(&self) -> u64 {
        fs::metadata(&self.path).map_or(0, |metadata| metadata.len())
    }
}

impl Store {
    /// Where a capability's files lie on this machine. `None` for any other kind of skill.
    pub fn capability_files(&self, listing: &Listing) -> Result<Option<CapabilityFiles>> {
        let Some(capability) = &listing.manifest.capability else { return Ok(None) };
        let file = |role: &str, mode, (url, sha256): (String, Digest)| Fetched {
            url,
            sha256,
            mode,
            path: self.models(listing.name()).join(format!("{role}-{sha256}")),
        };
        let program = capability.binary_for(ARCH).filter(|_| capability.is_pinned()).ok_or_else(|| {
            Error::new("wrong-architecture", format!("{listing} has no program for {ARCH}"), "ask its author for one")
        })?;
        let model = capability.model.clone().zip(capability.model_sha256);
        Ok(Some(CapabilityFiles {
            program: file("program", 0o555, program),
            model: model.map(|model| file("model", 0o444, model)),
        }))
    }

    /// The program and the model, or nothing.
    pub fn fetched_files(&self, listing: &Listing) -> Result<Vec<Fetched>> {
        let files = self.capability_files(listing)?.into_iter();
        Ok(files.flat_map(|files| [Some(files.program), files.model]).flatten().collect())
    }

    /// What lies in a skill's folder of models, and is none of its files.
    pub(super) fn stray_models(&self, listing: &Listing) -> Result<Vec<Difference>> {
        let (own, found) = (self.fetched_files(listing)?, files::paths_in(&self.models(listing.name()))?);
        let strays = found.into_iter().filter(|path| own.iter().all(|file| file.path != *path));
        Ok(strays.map(|path| Difference { path, fault: Fault::Extra }).collect())
    }

    pub(super) fn fetched_bytes(&self, record: &Record) -> u64 {
        self.fetched_files(&record.listing).iter().flatten().map(Fetched::size).sum()
    }
}

impl Locked<'_> {
    /// Fetches what a capability lacks, within what is left of the skills budget.
    pub(super) fn fetch_models(&self, listing: &Listing, room_mb: f64) -> Result<()> {
        let files = self.fetched_files(listing)?;
        if files.is_empty() {
            return Ok(());
        }
        durable::make_folder(&self.models(listing.name()), 0o755)?;
        let mut worker = Worker::new(self.config()?.ca_file.as_deref());
        let mut room = (room_mb * MIB as f64) as u64;
        for file in files {
            if file.compare()?.is_some() {
                file.download(&mut worker, Limit { what: "what is left of the skills budget", bytes: room })?;
            }
            room = room.saturating_sub(file.size());
        }
        Ok(())
    }

    /// Removes the fetched files that the skill's record does not name.
    pub(super) fn sweep_models(&self, name: &str) -> Result<()> {
        let folder = self.models(name);
        if !folder.exists() {
            return Ok(());
        }
        let kept =
            self.record(name)?.map(|record| self.fetched_files(&record.listing)).transpose()?.unwrap_or_default();
        if kept.is_empty() {
            return files::remove(&folder);
        }
        let paths = files::paths_in(&folder)?.into_iter();
        paths.filter(|path| kept.iter().all(|file| file.path != *path)).try_for_each(|path| files::remove(&path))
    }
}
