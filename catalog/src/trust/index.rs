//! The index: fetched, checked against the root and against what was seen before, then read entry by entry.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::Timestamp;
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::root::require_unexpired;
use super::signature::{self, TAMPERED};
use super::source::missing;
use super::{Fetched, PublicKey, Release, Role, Source, TrustedRoot, parse_document};
use crate::index::{self, Entry, FileRef, History, Index, Revocation};
use crate::{Digest, Error, Result, limits, text};

/// An index as it was fetched, not yet verified.
#[derive(Clone)]
pub struct SignedIndex {
    pub bytes: Vec<u8>,
    pub signature: String,
    pub etag: Option<String>,
}

impl SignedIndex {
    /// Fetches the index and its signature. Gives `None` if it still has this ETag.
    pub fn fetch(source: &mut dyn Source, etag: Option<&str>) -> Result<Option<Self>> {
        let (bytes, etag) = match source.fetch_data(index::FILE, limits::INDEX, etag)? {
            Fetched::Body { bytes, etag } => (bytes, etag),
            Fetched::Unchanged if etag.is_some() => return Ok(None),
            Fetched::Unchanged | Fetched::Missing => return Err(missing(index::FILE)),
        };
        let signature = source.optional(&index::signature_path(Digest::of(&bytes)), limits::SIGNATURE)?;
        let message = "the catalog has no signature for this index.json, so it was altered or only half uploaded";
        let signature = signature.ok_or_else(|| Error::new("index-unsigned", message, TAMPERED))?;
        Ok(Some(Self { bytes, signature: String::from_utf8_lossy(&signature).into(), etag }))
    }
}

/// What a client remembers of the last index that it accepted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seen {
    pub serial: u64,
    pub signer: PublicKey,
}

pub struct VerifiedIndex {
    root: TrustedRoot,
    signed: SignedIndex,
    signer: PublicKey,
    /// Each entry as its place in `signed.bytes`.
    document: Index<Range<usize>>,
}

impl VerifiedIndex {
    /// Fetches and verifies a catalog of which nothing is known but its fingerprint. Expiry is the caller's to check.
    pub fn fetch(source: &mut dyn Source, fingerprint: Digest) -> Result<Self> {
        let mut root = TrustedRoot::pin(source, fingerprint)?;
        root.catch_up(source)?;
        let signed = SignedIndex::fetch(source, None)?.ok_or_else(|| missing(index::FILE))?;
        Self::verify(&root, signed, None)
    }

    pub fn verify(root: &TrustedRoot, signed: SignedIndex, seen: Option<&Seen>) -> Result<Self> {
        let keys = &root.document().release_keys;
        let signature = signature::verify(index::FILE, &signed.bytes, signed.signature.as_bytes(), keys)?;
        let raw = parse_document(index::FILE, &signed.bytes, index::FORMAT, |index: &Index<&RawValue>| index.format)?;
        let Index { format, catalog, root: root_version, serial, published, expires, skills, revoked, removed } = raw;
        signature.require_role(index::FILE, Role::Index { catalog: root.fingerprint(), serial })?;
        if catalog != root.fingerprint() {
            return Err(Error::new("wrong-catalog", format!("the index belongs to the catalog {catalog}"), TAMPERED));
        }
        if root_version > root.document().version {
            let message = format!("the index was built under root {root_version}, which the host does not serve");
            return Err(Error::new("root-withheld", message, TAMPERED));
        }
        require_no_rollback(root, serial, seen)?;

        let place = |entry: &RawValue| {
            let start = entry.get().as_ptr().addr() - signed.bytes.as_ptr().addr();
            start..start + entry.get().len()
        };
        let skills = skills.into_iter().map(place).collect();
        let document =
            Index { format, catalog, root: root_version, serial, published, expires, skills, revoked, removed };
        Ok(Self { root: root.clone(), signer: signature.signer.clone(), signed, document })
    }

    pub fn require_fresh(&self, now: Timestamp) -> Result<()> {
        self.root.require_fresh(now)?;
        require_unexpired("index-expired", "index", self.document.expires, now)
    }

    pub fn root(&self) -> &TrustedRoot {
        &self.root
    }

    pub fn signed(&self) -> &SignedIndex {
        &self.signed
    }

    pub fn seen(&self) -> Seen {
        Seen { serial: self.document.serial, signer: self.signer.clone() }
    }

    pub fn published(&self) -> Timestamp {
        self.document.published
    }

    pub fn expires(&self) -> Timestamp {
        self.document.expires
    }

    pub fn revoked(&self) -> &[Revocation] {
        &self.document.revoked
    }

    pub fn removed(&self) -> &BTreeMap<String, FileRef> {
        &self.document.removed
    }

    pub fn skill_count(&self) -> usize {
        self.document.skills.len()
    }

    /// Each entry's JSON, to sift before paying for a parse.
    fn raw_entries(&self) -> impl Iterator<Item = &str> {
        self.document.skills.iter().filter_map(|place| str::from_utf8(&self.signed.bytes[place.clone()]).ok())
    }

    /// The newest version of every skill whose JSON passes `sieve`. An entry too new to read is an error of its own.
    pub fn releases_where(&self, sieve: impl Fn(&str) -> bool) -> impl Iterator<Item = Result<Release>> {
        self.raw_entries().filter(move |raw| sieve(raw)).map(read_entry)
    }

    pub fn releases(&self) -> impl Iterator<Item = Result<Release>> {
        self.releases_where(|_| true)
    }

    /// One of the [`Self::skill_count`] entries, so that several threads can share the parsing.
    pub fn release_at(&self, at: usize) -> Result<Release> {
        read_entry(str::from_utf8(&self.signed.bytes[self.document.skills[at].clone()]).unwrap_or_default())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.raw_entries().filter_map(name_of)
    }

    /// The newest version of a skill, if the catalog has it.
    pub fn find(&self, name: &str) -> Result<Option<Release>> {
        let raw = |place: &Range<usize>| str::from_utf8(&self.signed.bytes[place.clone()]).unwrap_or_default();
        let skills = &self.document.skills;
        // Our indexes are sorted, but the format does not promise it.
        let sorted =
            skills.binary_search_by(|place| name_of(raw(place)).cmp(&Some(name))).ok().map(|at| raw(&skills[at]));
        let quoted = format!("\"{name}\"");
        let scan = || self.raw_entries().find(|raw| raw.contains(&quoted) && name_of(raw) == Some(name));
        sorted.or_else(scan).map(read_entry).transpose()
    }

    /// [`Self::find`], where absence is an error.
    pub fn get(&self, name: &str) -> Result<Release> {
        self.find(name)?.ok_or_else(|| {
            let hint = text::did_you_mean(name, self.names())
                .unwrap_or_else(|| "`aromba-verify search` lists what there is".into());
            Error::new("unknown-skill", format!("the catalog has no skill named `{name}`"), hint)
        })
    }

    /// The versions before `newest`, newest first.
    pub fn earlier(&self, source: &mut dyn Source, newest: &Release) -> Result<Vec<Result<Release>>> {
        let Some(file) = &newest.history else { return Ok(Vec::new()) };
        Self::history(source, newest.listing.name(), file)
    }

    /// The versions of a skill that is no longer offered, newest first.
    pub fn removed_versions(&self, source: &mut dyn Source, name: &str) -> Result<Vec<Result<Release>>> {
        self.removed().get(name).map_or(Ok(Vec::new()), |file| Self::history(source, name, file))
    }

    fn history(source: &mut dyn Source, name: &str, file: &FileRef) -> Result<Vec<Result<Release>>> {
        let bytes = file.fetch(source)?;
        let history = parse_document(&file.url, &bytes, index::FORMAT, |history: &History<&RawValue>| history.format)?;
        let own = history.versions.into_iter().map(RawValue::get).filter(|raw| name_of(raw) == Some(name));
        Ok(own.map(read_entry).collect())
    }

    /// One named version of a skill.
    pub fn get_version(&self, source: &mut dyn Source, name: &str, version: &Version) -> Result<Release> {
        let newest = self.get(name)?;
        if newest.listing.manifest.version == *version {
            return Ok(newest);
        }
        let earlier: Vec<Release> = self.earlier(source, &newest)?.into_iter().flatten().collect();
        let known = text::list([&newest].into_iter().chain(&earlier).map(|one| &one.listing.manifest.version).take(10));
        earlier.into_iter().find(|release| release.listing.manifest.version == *version).ok_or_else(|| {
            Error::new("unknown-version", format!("the catalog has no {name} {version}"), format!("it has {known}"))
        })
    }

    /// Refuses a version that may not be newly installed.
    pub fn require_available(&self, entry: &Entry) -> Result<()> {
        let hint = "choose another version with NAME@VERSION, or wait for a new one";
        if let Some(revocation) = entry.revocation(self.revoked()) {
            return Err(Error::new("revoked", format!("{} is revoked: {}", entry.listing, revocation.reason), hint));
        }
        match &entry.yanked {
            Some(reason) => Err(Error::new("yanked", format!("{} is yanked: {reason}", entry.listing), hint)),
            None => Ok(()),
        }
    }
}

fn require_no_rollback(root: &TrustedRoot, serial: u64, seen: Option<&Seen>) -> Result<()> {
    // A stolen key may have raised the serial out of reach, so what a retired key signed no longer counts.
    let seen = seen.filter(|seen| root.document().release_keys.contains(&seen.signer)).map(|seen| seen.serial);
    let floor = seen.unwrap_or(0).max(root.document().min_serial);
    // A new root is uploaded before the index built under it. Until then the one already held is no step back.
    if serial >= floor || Some(serial) == seen {
        return Ok(());
    }
    Err(Error::new(
        "rollback",
        format!("the host serves an older index: its serial is {serial}, and {floor} is already known"),
        "a mirror or cache may be behind; try again later",
    ))
}

fn name_of(raw: &str) -> Option<&str> {
    #[derive(Deserialize)]
    struct Named<'a> {
        name: &'a str,
    }
    serde_json::from_str(raw).ok().map(|Named { name }| name)
}

fn read_entry(raw: &str) -> Result<Release> {
    serde_json::from_str(raw).map(Release::new).map_err(|error| {
        let message =
            format!("this release of Aromba cannot read the entry of `{}`: {error}", name_of(raw).unwrap_or("?"));
        Error::new("entry-too-new", message, "upgrade Aromba to install it; other skills are not affected")
    })
}
