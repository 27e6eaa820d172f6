//! What a catalog has published so far: every version of every skill, offered or not.

use std::collections::BTreeMap;
use std::sync::Mutex;

use aromba_catalog::check::Problem;
use aromba_catalog::index::{self, Entry};
use aromba_catalog::package::{self, Files};
use aromba_catalog::trust::{Release, SignedIndex, Source, TrustedRoot, VerifiedIndex};
use aromba_catalog::{Digest, Listing, Result, text};
use rayon::prelude::*;

use crate::address::Address;
use crate::sources::{Draft, Settings, Sources};

pub struct Published {
    pub address: Address,
    pub index: VerifiedIndex,
    pub index_sha256: Digest,
    pub skills: BTreeMap<String, Versions>,
    /// Packages that were fetched to compare them with their sources, so that a build fetches none twice.
    compared: Mutex<BTreeMap<Digest, Vec<u8>>>,
}

#[derive(Default)]
pub struct Versions {
    /// The one in the index, unless the skill was removed.
    pub offered: Option<Release>,
    pub others: Vec<Release>,
}

impl Published {
    /// Reads the histories that a verified index points to.
    pub fn read(address: Address, index: VerifiedIndex) -> Result<Self> {
        let offered = (0..index.skill_count()).into_par_iter().map(|at| {
            let release = index.release_at(at)?;
            let others = index.earlier(&mut address.clone(), &release)?.into_iter().collect::<Result<_>>()?;
            Ok((release.listing.name().to_owned(), Versions { offered: Some(release), others }))
        });
        let removed = index.removed().par_iter().map(|(name, _)| {
            let others = index.removed_versions(&mut address.clone(), name)?.into_iter().collect::<Result<_>>()?;
            Ok((name.clone(), Versions { offered: None, others }))
        });
        let skills = offered.chain(removed).collect::<Result<_>>()?;
        Ok(Self { address, index_sha256: Digest::of(&index.signed().bytes), index, skills, compared: Mutex::default() })
    }

    /// A published package, by the digest that the index signed.
    pub fn packed(&self, release: &Release) -> Result<Vec<u8>> {
        let kept = self.compared.lock().expect("no reader panics").remove(&release.package_ref()?.sha256);
        kept.map_or_else(|| release.fetch_packed(&mut self.address.clone()), Ok)
    }

    /// The catalog's index, if it has one, verified under the newest of `roots` that it fits. Expiry does not count.
    pub fn fetch_index(source: &mut dyn Source, roots: &[TrustedRoot]) -> Result<Option<VerifiedIndex>> {
        let signed = match SignedIndex::fetch(source, None) {
            Err(error) if error.code == "catalog-file-missing" && error.message.ends_with(index::FILE) => None,
            other => other?,
        };
        let Some(signed) = signed else { return Ok(None) };
        let mut refusal = None;
        for root in roots.iter().rev() {
            match VerifiedIndex::verify(root, signed.clone(), None) {
                Ok(index) => return Ok(Some(index)),
                Err(error) => drop(refusal.get_or_insert(error)),
            }
        }
        refusal.map_or(Ok(None), Err)
    }

    /// Adds to each draft's problems what stands in the way of publishing it here.
    pub fn judge(&self, sources: &mut Sources) -> Result<()> {
        sources.skills.par_iter_mut().try_for_each(|draft| {
            let conflict = self.conflict(draft, &sources.settings)?;
            draft.problems.extend(conflict);
            Ok(())
        })
    }

    fn conflict(&self, draft: &Draft, settings: &Settings) -> Result<Option<Problem>> {
        let Some(listing) = draft.listing.as_ref().filter(|listing| is_publishable(listing)) else { return Ok(None) };
        let Some(versions) = self.skills.get(listing.name()) else { return Ok(None) };
        let version = &listing.manifest.version;
        let is_withdrawn = |entry: &Entry| {
            let mut listed = settings.yanked.iter().chain(&settings.revoked);
            listed.any(|one| one.names(&entry.listing)) || entry.revocation(self.index.revoked()).is_some()
        };
        let standing = versions.all().filter(|release| !is_withdrawn(release));
        if let Some(higher) =
            standing.map(|release| &release.listing.manifest.version).filter(|one| *one > version).max()
        {
            let message = format!("{version} is lower than the published {higher}, and servers do not step back");
            let fix = format!("give it a version above {higher}, or yank {higher} in catalog.toml");
            return Ok(Some(draft.error_at("version", "version-lowered", message, fix)));
        }
        let Some(known) = versions.find(listing) else { return Ok(None) };
        let changed = match &known.package {
            Some(reference) => {
                let packed = self.packed(known)?;
                let changed = changed_files(&package::unpack(&packed)?, &draft.files);
                self.compared.lock().expect("no reader panics").insert(reference.sha256, packed);
                changed
            }
            None if known.listing.manifest == listing.manifest => Vec::new(),
            None => vec![aromba_catalog::manifest::FILE.into()],
        };
        Ok((!changed.is_empty()).then(|| {
            let message = format!("{listing} is published with other content, in {}", text::list(changed));
            draft.error_at("version", "version-changed", message, "raise the version: a published one never changes")
        }))
    }
}

impl Versions {
    pub fn all(&self) -> impl Iterator<Item = &Release> {
        self.offered.iter().chain(&self.others)
    }

    /// The published version with this listing's number.
    pub fn find(&self, listing: &Listing) -> Option<&Release> {
        self.all().find(|release| release.listing.manifest.version == listing.manifest.version)
    }
}

/// A capability is not, until its files have digests.
pub fn is_publishable(listing: &Listing) -> bool {
    listing.manifest.capability.as_ref().is_none_or(|capability| capability.is_pinned())
}

fn changed_files(old: &Files, new: &Files) -> Vec<String> {
    let dropped = old.keys().filter(|path| !new.contains_key(*path));
    new.keys().filter(|path| old.get(*path) != new.get(*path)).chain(dropped).cloned().collect()
}
