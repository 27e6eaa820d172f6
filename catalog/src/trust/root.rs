//! The chain of root documents, which says whose signatures count.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::signature::{self, TAMPERED};
use super::{Body, PublicKey, Role, Source, parse_document};
use crate::{Digest, Error, Result, is_default, limits};

pub const ROOT_FORMAT: u32 = 1;

/// `root/N.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Root {
    pub format: u32,
    pub version: u64,
    /// The digest of the root before, so that a root of another catalog with the same keys does not fit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous: Option<Digest>,
    pub published: Timestamp,
    pub expires: Timestamp,
    /// How many root keys must sign this root, and the next.
    pub threshold: usize,
    pub root_keys: Vec<PublicKey>,
    pub release_keys: Vec<PublicKey>,
    /// The lowest serial that an index may have.
    #[serde(default)]
    pub min_serial: u64,
}

impl Root {
    /// Each key that only one of `old` and this root has: its role, whether it was added, and the key.
    pub fn keys_changed_since<'a>(
        &'a self,
        old: &'a Self,
    ) -> impl Iterator<Item = (&'static str, bool, &'a PublicKey)> {
        let roles = [("root", &old.root_keys, &self.root_keys), ("release", &old.release_keys, &self.release_keys)];
        roles.into_iter().flat_map(|(role, was, is)| {
            let added = is.iter().filter(|key| !was.contains(key)).map(move |key| (role, true, key));
            added.chain(was.iter().filter(|key| !is.contains(key)).map(move |key| (role, false, key)))
        })
    }
}

pub fn root_path(version: u64) -> String {
    format!("root/{version}.json")
}

pub fn root_signature_path(version: u64, key: &PublicKey) -> String {
    format!("root/{version}.{}.minisig", key.id())
}

/// A root that was reached from a pinned fingerprint. It deserializes so that a server can keep it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrustedRoot {
    fingerprint: Digest,
    sha256: Digest,
    document: Root,
}

impl TrustedRoot {
    /// The first root, if it has this fingerprint.
    pub fn pin(source: &mut dyn Source, fingerprint: Digest) -> Result<Self> {
        let bytes = source.required(&root_path(1), limits::ROOT)?;
        if Digest::of(&bytes) != fingerprint {
            return Err(Error::new(
                "wrong-fingerprint",
                format!("this catalog's first root does not have the fingerprint {fingerprint}"),
                "check the address and the fingerprint against the maintainer's own announcement",
            ));
        }
        let document = parse_root(&bytes, 1, None)?;
        require_threshold(source, &bytes, 1, &document)?;
        Ok(Self { fingerprint, sha256: fingerprint, document })
    }

    /// The root after this one, if the catalog has one. It needs this root's threshold and its own.
    pub fn next(&self, source: &mut dyn Source) -> Result<Option<Self>> {
        let version = self.document.version + 1;
        let Some(bytes) = source.optional(&root_path(version), limits::ROOT)? else { return Ok(None) };
        require_threshold(source, &bytes, version, &self.document)?;
        let document = parse_root(&bytes, version, Some(self.sha256))?;
        require_threshold(source, &bytes, version, &document)?;
        Ok(Some(Self { fingerprint: self.fingerprint, sha256: Digest::of(&bytes), document }))
    }

    /// Walks to the newest root, through expired ones too. After an error it stands at the last good one.
    pub fn catch_up(&mut self, source: &mut dyn Source) -> Result<()> {
        for _ in 0..limits::ROOT_WALK {
            match self.next(source)? {
                Some(next) => *self = next,
                None => return Ok(()),
            }
        }
        let message = format!("the catalog has more new roots than the limit for one refresh, {}", limits::ROOT_WALK);
        Err(Error::new("too-many-roots", message, "refresh again to go on"))
    }

    pub fn require_fresh(&self, now: Timestamp) -> Result<()> {
        require_unexpired("root-expired", "root", self.document.expires, now)
    }

    pub fn fingerprint(&self) -> Digest {
        self.fingerprint
    }

    pub fn sha256(&self) -> Digest {
        self.sha256
    }

    pub fn document(&self) -> &Root {
        &self.document
    }
}

pub(super) fn require_unexpired(code: &'static str, what: &str, expires: Timestamp, now: Timestamp) -> Result<()> {
    if now < expires {
        return Ok(());
    }
    Err(Error::new(
        code,
        format!("the catalog's {what} expired at {expires:.0}, and this machine's clock says {now:.0}"),
        "correct the clock if it is wrong, or else tell the catalog's maintainer; installed skills keep running",
    ))
}

fn parse_root(bytes: &[u8], version: u64, previous: Option<Digest>) -> Result<Root> {
    let path = root_path(version);
    let root: Root = parse_document(&path, bytes, ROOT_FORMAT, |root: &Root| root.format)?;
    let fault = if root.version != version || root.previous != previous {
        "does not follow the root before it"
    } else if root.threshold == 0 || root.release_keys.is_empty() {
        "has a threshold of zero, or no release key"
    } else {
        return Ok(root);
    };
    Err(Error::new("bad-root", format!("{path} {fault}"), TAMPERED))
}

fn require_threshold(source: &mut dyn Source, bytes: &Body, version: u64, by: &Root) -> Result<()> {
    let path = root_path(version);
    let mut signers: Vec<&PublicKey> = Vec::new();
    for key in &by.root_keys {
        let Some(text) = source.optional(&root_signature_path(version, key), limits::SIGNATURE)? else { continue };
        let signed = signature::verify(&path, bytes, &text, std::slice::from_ref(key));
        if signed.and_then(|signed| signed.require_role(&path, Role::Root(version))).is_ok() && !signers.contains(&key)
        {
            signers.push(key);
        }
        if signers.len() >= by.threshold {
            return Ok(());
        }
    }
    let (good, needed) = (signers.len(), by.threshold);
    let message = format!("{path} has {good} of the {needed} good signatures that root {} asks for", by.version);
    Err(Error::new("root-threshold", message, TAMPERED))
}
