//! Turns each skill's folder and earlier releases into its packages, its history and its entry.

use std::collections::BTreeMap;

use aromba_catalog::index::{self, Entry, FileRef, History, PackageRef, Revocation};
use aromba_catalog::manifest::Kind;
use aromba_catalog::package::{self, Files};
use aromba_catalog::trust::{Release, Role};
use aromba_catalog::{Digest, Listing, Result};
use jiff::Timestamp;
use rayon::prelude::*;

use super::output::Output;
use crate::keys::Signer;
use crate::published::{Published, Versions, is_publishable};
use crate::sources::{Draft, Sources};

pub struct Releaser<'a> {
    pub sources: &'a Sources,
    pub published: Option<&'a Published>,
    pub signer: &'a Signer,
    pub catalog: Digest,
    pub output: &'a Output,
    pub now: Timestamp,
}

/// What the index says of skills, in the order of their names.
#[derive(Default)]
pub struct Skills {
    pub offered: Vec<Entry>,
    pub removed: BTreeMap<String, FileRef>,
    pub revoked: Vec<Revocation>,
    /// The versions that this build is the first to publish.
    pub fresh: Vec<String>,
}

impl Releaser<'_> {
    pub fn release_all(&self) -> Result<Skills> {
        let never = Versions::default();
        let before = self.published.iter().flat_map(|published| &published.skills);
        let mut work: BTreeMap<&str, (&Versions, Option<&Draft>)> =
            before.map(|(name, versions)| (name.as_str(), (versions, None))).collect();
        for (listing, draft) in self.sources.listed() {
            work.entry(listing.name()).or_insert((&never, None)).1 = Some(draft);
        }
        let work = Vec::from_iter(work).into_par_iter();
        let each: Vec<Skills> =
            work.map(|(name, (before, draft))| self.release(name, before, draft)).collect::<Result<_>>()?;

        let mut all = Skills::default();
        for one in each {
            all.offered.extend(one.offered);
            all.removed.extend(one.removed);
            all.revoked.extend(one.revoked);
            all.fresh.extend(one.fresh);
        }
        self.keep_previous_index_working()?;
        Ok(all)
    }

    /// The folder's version is the one that is offered. Every other goes into the history.
    fn release(&self, name: &str, before: &Versions, draft: Option<&Draft>) -> Result<Skills> {
        let mut skills = Skills::default();
        let mut versions: Vec<Entry> = before.all().map(|release| self.carry_on(release)).collect::<Result<_>>()?;
        let offered = match draft.and_then(|draft| Some((draft.listing.as_ref()?, &draft.files))) {
            Some((listing, files)) if is_publishable(listing) => {
                match versions.iter_mut().find(|entry| entry.listing.manifest.version == listing.manifest.version) {
                    // The same files read otherwise once the skill has left the community folder.
                    Some(known) => known.listing = listing.clone(),
                    None => {
                        versions.push(self.pack(listing, files)?);
                        skills.fresh.push(listing.to_string());
                    }
                }
                Some(listing)
            }
            Some(_) => before.offered.as_ref().map(|release| &release.listing),
            None => None,
        };
        versions.sort_by(|a, b| b.listing.manifest.version.cmp(&a.listing.manifest.version));
        for entry in &mut versions {
            let yank = self.sources.settings.yanked.iter().find(|one| one.names(&entry.listing));
            entry.yanked = yank.map(|one| one.reason.clone());
            skills.revoked.extend(self.revocation(entry));
        }
        let at = offered.and_then(|listing| versions.iter().position(|entry| entry.listing == *listing));
        let offered = at.map(|at| versions.remove(at));
        let history = (!versions.is_empty()).then(|| self.write_history(name, versions)).transpose()?;
        match offered {
            Some(entry) => skills.offered.push(Entry { history, ..entry }),
            None => skills.removed.extend(history.map(|history| (name.into(), history))),
        }
        Ok(skills)
    }

    fn pack(&self, listing: &Listing, files: &Files) -> Result<Entry> {
        let mut entry =
            Entry { listing: listing.clone(), released: Some(self.now), package: None, yanked: None, history: None };
        if listing.manifest.kind != Kind::Bundle {
            let packed = package::pack(files).map_err(|error| error.about(listing))?;
            let sha256 = Digest::of(&packed);
            let url = index::package_path(listing.name(), &listing.manifest.version, sha256);
            let package = PackageRef { url, size: packed.len() as u64, sha256, signature: self.sign(listing, &packed) };
            self.output.put(&package.url, &packed)?;
            self.put_signature(&package)?;
            entry.package = Some(package);
        }
        Ok(entry)
    }

    /// A published version keeps its bytes, and its signature for as long as the key is the same.
    fn carry_on(&self, release: &Release) -> Result<Entry> {
        let mut entry = Entry { history: None, ..Entry::clone(release) };
        let (Some(package), Some(published)) = (&mut entry.package, self.published) else { return Ok(entry) };
        let is_in_place = self.output.is_at(&published.address);
        let at_hand = (!is_in_place).then(|| release.fetch_packed(&mut self.output.address()).ok()).flatten();
        let packed = at_hand.map_or_else(|| published.packed(release), Ok)?;
        if !is_in_place {
            self.output.put(&package.url, &packed)?;
        }
        if published.index.seen().signer != *self.signer.public() {
            package.signature = self.sign(&entry.listing, &packed);
        }
        self.put_signature(package)?;
        Ok(entry)
    }

    fn sign(&self, listing: &Listing, packed: &[u8]) -> String {
        let (name, version) = (listing.name(), &listing.manifest.version);
        self.signer.sign(packed, Role::Skill { catalog: self.catalog, name, version })
    }

    fn put_signature(&self, package: &PackageRef) -> Result<()> {
        self.output.put(&format!("{}.minisig", package.url), package.signature.as_bytes())
    }

    /// A revocation is for good: a lost line of `catalog.toml` must not let a bad release run again.
    fn revocation(&self, entry: &Entry) -> Option<Revocation> {
        let (listing, sha256) = (&entry.listing, entry.package.as_ref()?.sha256);
        let listed = self.sources.settings.revoked.iter().find(|one| one.names(listing)).map(|one| &one.reason);
        let earlier = || Some(&entry.revocation(self.published?.index.revoked())?.reason);
        let reason = listed.or_else(earlier)?.clone();
        Some(Revocation { name: listing.name().into(), version: listing.manifest.version.clone(), sha256, reason })
    }

    fn write_history(&self, name: &str, versions: Vec<Entry>) -> Result<FileRef> {
        let bytes = serde_json::to_vec(&History { format: index::FORMAT, versions }).expect("entries have string keys");
        let sha256 = Digest::of(&bytes);
        let url = index::history_path(name, sha256);
        self.output.put(&url, &bytes)?;
        Ok(FileRef { url, size: bytes.len() as u64, sha256 })
    }

    /// Caches and servers hold the last index for a while yet, and a deployment may replace the whole site.
    fn keep_previous_index_working(&self) -> Result<()> {
        let Some(published) = self.published else { return Ok(()) };
        let signed = published.index.signed();
        self.output.put(&index::signature_path(published.index_sha256), signed.signature.as_bytes())?;
        let histories = published.skills.par_iter().filter_map(|(_, one)| one.offered.as_ref()?.history.as_ref());
        let is_there =
            |file: &FileRef| self.output.read(&file.url).is_some_and(|bytes| Digest::of(&bytes) == file.sha256);
        histories
            .filter(|file| !is_there(file))
            .try_for_each(|file| self.output.put(&file.url, &file.fetch(&mut published.address.clone())?))
    }
}
