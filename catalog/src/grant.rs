//! What one caged program may do: the manifest's ceiling, narrowed.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::chore::{Chore, Color};
use crate::commands::Command;
use crate::manifest::Permissions;
use crate::network::Network;
use crate::path::PathPattern;

/// The default grants nothing, and is a capability's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub paths_read: Vec<PathPattern>,
    pub paths_write: Vec<PathPattern>,
    /// Whether write paths may resolve to places that hold code and data.
    pub may_change_projects: bool,
    pub network: Network,
    pub asks: Vec<Command>,
    pub requests: Vec<Command>,
}

impl Grant {
    pub fn for_chore(ceiling: &Permissions, chore: &Chore) -> Self {
        let hosts = chore.hosts.as_ref().unwrap_or(&ceiling.hosts);
        Self {
            paths_read: chore.paths_read.as_ref().unwrap_or(&ceiling.paths_read).clone(),
            paths_write: chore.paths_write.as_ref().unwrap_or(&ceiling.paths_write).clone(),
            may_change_projects: chore.color != Color::Green,
            network: Network::new(chore.network.unwrap_or(ceiling.network), hosts),
            asks: chore.asks.clone(),
            requests: if chore.color == Color::Red { chore.requests.clone() } else { Vec::new() },
        }
    }

    /// A tool reads what the skill may read or write, and changes nothing.
    pub fn for_tool(ceiling: &Permissions) -> Self {
        let paths_read = [&ceiling.paths_read[..], &ceiling.paths_write].concat();
        Self { paths_read, network: ceiling.reach(), ..Self::default() }
    }

    /// Whether `path` lies within what may be read or written.
    pub fn covers(&self, path: impl AsRef<Path>) -> bool {
        self.paths_read.iter().chain(&self.paths_write).any(|granted| granted.contains(&path))
    }
}
