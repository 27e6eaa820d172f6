//! The index: fetched, and checked against the root and against what was seen before.

mod entries;
mod skim;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::root::require_unexpired;
use super::signature::{self, TAMPERED};
use super::source::missing;
use super::{Body, Fetched, PublicKey, Role, Source, TrustedRoot};
use crate::index::{self, FileRef, Index, Revocation};
use crate::{Digest, Error, Result, limits};

/// An index as it was fetched, not yet verified.
#[derive(Clone)]
pub struct SignedIndex {
    pub bytes: Body,
    pub signature: String,
    pub etag: Option<String>,
}

impl SignedIndex {
    /// Fetches the index and its signature. Gives `None` if it still has this ETag.
    pub fn fetch(source: &mut dyn Source, etag: Option<&str>) -> Result<Option<Self>> {
        let (digest, bytes, etag) = match source.fetch_data(index::FILE, limits::INDEX, etag)? {
            Fetched::Body { body, etag, said_digest } => (said_digest.unwrap_or_else(|| Digest::of(&body)), body, etag),
            Fetched::Unchanged if etag.is_some() => return Ok(None),
            Fetched::Unchanged | Fetched::Missing => return Err(missing(index::FILE)),
        };
        let signature = source.optional(&index::signature_path(digest), limits::SIGNATURE)?;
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
    document: Index<skim::Place>,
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
        let document = skim::skim(&signed.bytes)?;
        let Index { catalog, root: root_version, serial, .. } = document;
        signature.require_role(index::FILE, Role::Index { catalog: root.fingerprint(), serial })?;
        if catalog != root.fingerprint() {
            return Err(Error::new("wrong-catalog", format!("the index belongs to the catalog {catalog}"), TAMPERED));
        }
        if root_version > root.document().version {
            let message = format!("the index was built under root {root_version}, which the host does not serve");
            return Err(Error::new("root-withheld", message, TAMPERED));
        }
        require_no_rollback(root, serial, seen)?;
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
