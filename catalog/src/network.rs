//! The three kinds of network, and named hosts.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Network {
    #[default]
    None,
    Hosts(Vec<Host>),
    /// Every address, the host's own loopback too.
    Any,
}

impl Network {
    pub fn new(network: bool, hosts: &[Host]) -> Self {
        match (network, hosts) {
            (false, _) => Self::None,
            (true, []) => Self::Any,
            (true, hosts) => Self::Hosts(hosts.to_vec()),
        }
    }

    pub fn contains(&self, inner: &Self) -> bool {
        match (self, inner) {
            (Self::Any, _) | (_, Self::None) => true,
            (Self::Hosts(outer), Self::Hosts(inner)) => {
                inner.iter().all(|host| outer.iter().any(|allowed| allowed.contains(host)))
            }
            _ => false,
        }
    }
}

/// `name`, `*.name` or `name:port`. Without a port it stands for 80 and 443.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Host {
    name: String,
    port: Option<u16>,
}

impl Host {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn allows(&self, name: &str, port: u16) -> bool {
        let name = name.to_ascii_lowercase();
        let name_fits = match self.name.strip_prefix('*') {
            Some(suffix) => name.ends_with(suffix) && name.len() > suffix.len(),
            None => self.name == name,
        };
        name_fits && self.ports().contains(&port)
    }

    fn ports(&self) -> &[u16] {
        self.port.as_ref().map_or(&[80, 443], std::slice::from_ref)
    }

    fn contains(&self, inner: &Self) -> bool {
        inner.ports().iter().all(|port| self.allows(&inner.name, *port))
    }
}

impl FromStr for Host {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let refusal = || format!("`{text}` is not a host: write `name`, `*.name` or `name:port`");
        let (name, port) = match text.split_once(':') {
            Some((name, port)) => (name, Some(port.parse().ok().filter(|port| *port != 0).ok_or_else(refusal)?)),
            None => (text, None),
        };
        let is_label = |label: &str| {
            (1..=63).contains(&label.len())
                && !label.starts_with('-')
                && label.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
        };
        if name.len() > 253 || !name.strip_prefix("*.").unwrap_or(name).split('.').all(is_label) {
            return Err(refusal());
        }
        Ok(Self { name: name.to_ascii_lowercase(), port })
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

crate::stored_as_text!(Host);
