//! All that is shown of a skill before it is installed. The index and a server's record both hold one.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::chore::Chore;
use crate::grant::Grant;
use crate::is_default;
use crate::manifest::Manifest;
use crate::tool::Tool;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    #[serde(flatten)]
    pub manifest: Manifest,
    #[serde(default)]
    pub chores: Vec<Chore>,
    #[serde(default)]
    pub tools: Vec<Tool>,
    /// The pages in `knowledge/`, without `.md`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub runbooks: Vec<String>,
    /// Not yet reviewed: its chores run red, and it has no tools and no root commands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub community: bool,
}

impl Listing {
    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    pub fn chore(&self, name: &str) -> Option<&Chore> {
        self.chores.iter().find(|chore| chore.name == name)
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// "nginx/config-check".
    pub fn address(&self, chore: &Chore) -> String {
        format!("{}/{}", self.name(), chore.name)
    }

    pub fn grant(&self, chore: &Chore) -> Grant {
        Grant::for_chore(&self.manifest.permissions, chore)
    }

    pub fn needs_pin(&self) -> bool {
        self.manifest.permissions.needs_pin()
    }
}

/// "nginx 1.0.0".
impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.manifest.name, self.manifest.version)
    }
}
