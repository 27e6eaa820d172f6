//! `NAME` or `NAME@VERSION`.

use std::str::FromStr;

use aromba_catalog::Result;
use aromba_catalog::trust::{Release, Source, VerifiedIndex};
use semver::Version;

#[derive(Clone, PartialEq, Eq)]
pub struct Wanted {
    pub name: String,
    pub version: Option<Version>,
}

impl Wanted {
    pub fn newest(name: &str) -> Self {
        Self { name: name.into(), version: None }
    }

    pub fn resolve(&self, index: &VerifiedIndex, source: &mut dyn Source) -> Result<Release> {
        match &self.version {
            Some(version) => index.get_version(source, &self.name, version),
            None => index.get(&self.name),
        }
    }
}

impl FromStr for Wanted {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((name, version)) = text.split_once('@') else { return Ok(Self::newest(text)) };
        let version = version.parse().map_err(|_| "a version is three numbers, as in nginx@1.2.0")?;
        Ok(Self { name: name.into(), version: Some(version) })
    }
}
