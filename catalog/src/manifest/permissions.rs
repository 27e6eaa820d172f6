//! `[permissions]`. The doc comments here are also the text of its JSON Schema.

use serde::{Deserialize, Serialize};

use crate::commands::Command;
use crate::is_default;
use crate::network::{Host, Network};
use crate::path::PathPattern;
use crate::places::{ReadPlace, read_place};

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
