//! `NAME` or `NAME@VERSION`.

use std::str::FromStr;

use aromba_catalog::trust::{Release, Source, VerifiedIndex};
use aromba_catalog::{Error, Result};
use semver::Version;

use crate::store::Store;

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

pub fn named_or_installed(store: &Store, named: Vec<Wanted>) -> Result<Vec<Wanted>> {
    if named.is_empty() {
        Ok(store.installed_names()?.iter().map(|name| Wanted::newest(name)).collect())
    } else {
        Ok(named)
    }
}

/// Each skill once. Two versions of one are a slip.
pub fn distinct(skills: &[Wanted]) -> Result<Vec<&Wanted>> {
    let mut distinct: Vec<&Wanted> = Vec::new();
    for wanted in skills {
        match distinct.iter().find(|earlier| earlier.name == wanted.name) {
            None => distinct.push(wanted),
            Some(earlier) if *earlier == wanted => {}
            Some(_) => {
                return Err(
                    Error::new("usage", format!("two versions of {} are named", wanted.name), "name one").usage()
                );
            }
        }
    }
    Ok(distinct)
}
