//! What a chore's header says.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::commands::Command;
use crate::network::Host;
use crate::params::Param;
use crate::path::PathPattern;
use crate::schedule::{Schedule, Timeout};
use crate::{is_default, limits, name};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chore {
    pub name: String,
    pub summary: String,
    /// Red in a community skill, whatever the header says.
    pub color: Color,
    #[serde(default, skip_serializing_if = "is_default")]
    pub schedule: Option<Schedule>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout: Option<Timeout>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub paths_read: Option<Vec<PathPattern>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub paths_write: Option<Vec<PathPattern>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub network: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hosts: Option<Vec<Host>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub asks: Vec<Command>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub requests: Vec<Command>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub each: Option<Each>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub params: BTreeMap<String, Param>,
}

impl Chore {
    pub fn script(&self) -> String {
        format!("chores/{}.sh", self.name)
    }

    pub fn time_allowed(&self) -> Duration {
        self.timeout.map_or(limits::DEFAULT_CHORE_TIME, |timeout| timeout.0)
    }

    pub fn when_in_words(&self) -> String {
        match (self.schedule, &self.after) {
            (Some(schedule), _) => schedule.in_words(),
            (None, Some(sibling)) => format!("after {sibling}"),
            (None, None) => "by hand".into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Color {
    Green,
    Yellow,
    Red,
}

impl Color {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Green => "runs on its schedule once turned on",
            Self::Yellow => "waits for your approval during its first week, and until one approved run has gone well",
            Self::Red => "waits for your approval, and gets a snapshot so that it can be undone",
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The folders that a chore runs once for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Each {
    Pattern(PathPattern),
    /// A path parameter, written `name` or `{name}`.
    Param(String),
}

impl FromStr for Each {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let param = name::placeholder(text).unwrap_or(text);
        if name::is_identifier(param) { Ok(Self::Param(param.into())) } else { text.parse().map(Self::Pattern) }
    }
}

impl fmt::Display for Each {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pattern(pattern) => pattern.fmt(f),
            Self::Param(param) => write!(f, "{{{param}}}"),
        }
    }
}

crate::stored_as_text!(Each);
