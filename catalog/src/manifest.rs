//! What `skill.toml` says. The doc comments here are also the text of its JSON Schema.

use std::fmt;
use std::str::FromStr;

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::commands::Command;
use crate::network::{Host, Network};
use crate::path::PathPattern;
use crate::places::{ReadPlace, read_place};
use crate::{Digest, is_default, name};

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

/// The ceiling for every chore and tool of the skill. What is absent is not granted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    /// Absolute paths. A `*` stays within one component.
    #[serde(skip_serializing_if = "is_default")]
    pub paths_read: Vec<PathPattern>,
    /// Absolute paths on the write allowlist.
    #[serde(skip_serializing_if = "is_default")]
    pub paths_write: Vec<PathPattern>,
    /// Programs of the action table that red chores may have run as root.
    #[serde(skip_serializing_if = "is_default")]
    pub root_commands: Vec<String>,
    /// Whether chores and tools reach the network.
    pub network: bool,
    /// Narrows the network to these: `name`, `*.name` or `name:port`.
    #[serde(skip_serializing_if = "is_default")]
    pub hosts: Vec<Host>,
    /// Questions from the read-only list, word for word.
    #[serde(skip_serializing_if = "is_default")]
    pub asks: Vec<Command>,
}

impl Permissions {
    pub fn reach(&self) -> Network {
        Network::new(self.network, &self.hosts)
    }

    pub fn credentials(&self) -> impl Iterator<Item = &PathPattern> {
        self.paths_read.iter().filter(|path| read_place(path) == ReadPlace::Credential)
    }

    pub fn needs_pin(&self) -> bool {
        self.network || !self.root_commands.is_empty() || self.credentials().next().is_some()
    }

    /// All that any of several skills may do.
    pub fn united<'a>(all: impl IntoIterator<Item = &'a Self> + Clone) -> Self {
        fn union<'a, T: Clone + Ord + 'a>(lists: impl Iterator<Item = &'a Vec<T>>) -> Vec<T> {
            lists.flatten().cloned().collect::<std::collections::BTreeSet<T>>().into_iter().collect()
        }
        let each = || all.clone().into_iter();
        let any_host = each().any(|one| one.reach() == Network::Any);
        Self {
            paths_read: union(each().map(|one| &one.paths_read)),
            paths_write: union(each().map(|one| &one.paths_write)),
            root_commands: union(each().map(|one| &one.root_commands)),
            network: each().any(|one| one.network),
            hosts: if any_host { Vec::new() } else { union(each().map(|one| &one.hosts)) },
            asks: union(each().map(|one| &one.asks)),
        }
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

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Binary(String),
    Port(u16),
    Container(String),
    Path(PathPattern),
}

impl FromStr for Evidence {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            Some(("binary", program)) if name::is_program(program) => Ok(Self::Binary(program.into())),
            Some(("container", name)) if name::is_file_stem(name) => Ok(Self::Container(name.into())),
            Some(("port", port)) => port.parse().map(Self::Port).map_err(|_| format!("`{port}` is not a port")),
            Some(("path", path)) => path.parse().map(Self::Path),
            _ => Err(format!("`{text}` is none of binary:NAME, port:NUMBER, container:NAME and path:PATH")),
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary(program) => write!(f, "binary:{program}"),
            Self::Port(port) => write!(f, "port:{port}"),
            Self::Container(name) => write!(f, "container:{name}"),
            Self::Path(path) => write!(f, "path:{path}"),
        }
    }
}

crate::stored_as_text!(Evidence);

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
