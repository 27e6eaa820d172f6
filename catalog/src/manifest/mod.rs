//! What `skill.toml` says. The doc comments here are also the text of its JSON Schema.

mod evidence;
mod permissions;

use std::fmt;

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::{Digest, is_default};
pub use evidence::Evidence;
pub use permissions::Permissions;

pub const FILE: &str = "skill.toml";

/// The manifest of an Aromba skill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Manifest {
    /// a-z, 0-9 and single inner hyphens; the same as the folder's name.
    pub name: String,
    pub kind: Kind,
    /// A published version never changes.
    pub version: Version,
    /// What the skill does, in a sentence.
    pub description: String,
    /// The oldest release of Aromba that the skill has run on.
    pub min_aromba: Version,
    /// Programs that must be on the server. `"npm|pnpm"` offers a choice.
    #[serde(default)]
    pub needs: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub license: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub homepage: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// The skills that a bundle installs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub members: Vec<String>,
    #[serde(default)]
    pub weight: Weight,
    #[serde(default)]
    pub permissions: Permissions,
    #[serde(default)]
    pub suggest: Suggest,
    #[serde(default, skip_serializing_if = "is_default")]
    pub capability: Option<Capability>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub secrets: Vec<Secret>,
}

/// What a skill holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Chores and tools.
    Chores,
    /// Chores and tools for an outside service, with at least one secret.
    Integration,
    /// A program and its model, fetched at install and trusted by digest.
    Capability,
    /// Runbooks. It runs nothing.
    Knowledge,
    /// A list of other skills.
    Bundle,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Chores, Self::Integration, Self::Capability, Self::Knowledge, Self::Bundle];

    pub fn has_scripts(self) -> bool {
        matches!(self, Self::Chores | Self::Integration)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What the skill costs a server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Weight {
    /// Disk space, in units of 1,048,576 bytes. It may not understate the real size.
    pub disk_mb: f64,
    /// Memory while it runs.
    pub ram_mb: f64,
}

impl std::iter::Sum for Weight {
    fn sum<I: Iterator<Item = Self>>(weights: I) -> Self {
        weights.fold(Self::default(), |a, b| Self { disk_mb: a.disk_mb + b.disk_mb, ram_mb: a.ram_mb + b.ram_mb })
    }
}

/// What on a server suggests the skill.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Suggest {
    /// Any of `binary:NAME`, `port:NUMBER`, `container:NAME` and `path:PATH`.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Vec<Evidence>,
}

/// A program and its model. They are trusted by digest, never by address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Capability {
    /// The program's address. `{arch}` is amd64 or arm64.
    pub binary: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub binary_amd64: Option<Digest>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub binary_arm64: Option<Digest>,
    /// The model's address.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub model_sha256: Option<Digest>,
    /// The model's size, for display.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model_mb: f64,
    /// The program's arguments, with `{input}` and `{model}`.
    #[serde(default)]
    pub args: Vec<String>,
}

impl Capability {
    /// The address and digest of the program for `amd64` or `arm64`.
    pub fn binary_for(&self, arch: &str) -> Option<(String, Digest)> {
        let digest = match arch {
            "amd64" => self.binary_amd64,
            "arm64" => self.binary_arm64,
            _ => None,
        };
        Some((self.binary.replace("{arch}", arch), digest?))
    }

    /// Whether it has the digests without which it cannot be published.
    pub fn is_pinned(&self) -> bool {
        self.binary_amd64.or(self.binary_arm64).is_some() && self.model.is_some() == self.model_sha256.is_some()
    }
}

/// A value that the owner gives to this skill alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Secret {
    /// The name of its file in `$AROMBA_SECRETS`.
    pub name: String,
    /// What it is, and where the owner gets it.
    pub about: String,
    #[serde(default)]
    pub optional: bool,
}
