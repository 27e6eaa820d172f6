//! The documents of a published catalog, and where each lies. Nothing here is verified: see [`crate::trust`].

use std::collections::BTreeMap;

use jiff::Timestamp;
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::{Digest, Listing, is_default};

pub const FORMAT: u32 = 1;
pub const FILE: &str = "index.json";

/// `index.json`. A client keeps each entry as raw JSON, so that it can read the rest when one is too new.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Index<E = Entry> {
    pub format: u32,
    /// The catalog's fingerprint.
    pub catalog: Digest,
    /// The newest root when this was built.
    pub root: u64,
    pub serial: u64,
    pub published: Timestamp,
    pub expires: Timestamp,
    /// The newest version of each skill.
    pub skills: Vec<E>,
    #[serde(default = "Vec::new")]
    pub revoked: Vec<Revocation>,
    /// The history of each skill that is no longer offered, so that its versions can never get new bytes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub removed: BTreeMap<String, FileRef>,
}

/// One version of a skill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub listing: Listing,
    /// When this version was first published.
    #[serde(default, skip_serializing_if = "is_default")]
    pub released: Option<Timestamp>,
    /// A bundle has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub package: Option<PackageRef>,
    /// Why there are no new installs of this version.
    #[serde(default, skip_serializing_if = "is_default")]
    pub yanked: Option<String>,
    /// The skill's other versions, in a file of their own so that they do not weigh on the index.
    #[serde(default, skip_serializing_if = "is_default")]
    pub history: Option<FileRef>,
}

impl Entry {
    /// The one among `revoked` that names this version's package.
    pub fn revocation<'a>(&self, revoked: &'a [Revocation]) -> Option<&'a Revocation> {
        let package = self.package.as_ref()?;
        revoked.iter().find(|one| one.sha256 == package.sha256)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackageRef {
    pub url: String,
    pub size: u64,
    pub sha256: Digest,
    /// The text of the `.minisig` beside the package.
    pub signature: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRef {
    pub url: String,
    pub size: u64,
    pub sha256: Digest,
}

/// A skill's earlier versions, newest first. The index holds this file's digest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct History<E = Entry> {
    pub format: u32,
    pub versions: Vec<E>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revocation {
    pub name: String,
    pub version: Version,
    pub sha256: Digest,
    pub reason: String,
}

/// Named after the index's digest, so that an index and its signature cannot be out of step.
pub fn signature_path(index: Digest) -> String {
    format!("sigs/{index}.minisig")
}

pub fn package_path(name: &str, version: &Version, package: Digest) -> String {
    // Object stores read a `+` in an address as a space.
    format!("pkg/{name}-{version}-{package}.tar.gz").replace('+', "_")
}

pub fn history_path(name: &str, history: Digest) -> String {
    format!("history/{name}-{history}.json")
}
