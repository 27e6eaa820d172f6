//! Finds skills and their versions in a verified index. An entry is parsed only when it is asked for.

use semver::Version;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::VerifiedIndex;
use super::skim::{Place, name_of};
use crate::index::{self, Entry, FileRef, History};
use crate::trust::{Release, Source, parse_document};
use crate::{Error, Result, text};

impl VerifiedIndex {
    pub fn skill_count(&self) -> usize {
        self.document.skills.len()
    }

    /// An entry's JSON, and what stands between it and the next.
    fn raw_entry(&self, at: usize) -> &str {
        let (bytes, skills) = (&self.signed.bytes, &self.document.skills);
        let end = skills.get(at + 1).map_or(bytes.len(), |next| next.start);
        str::from_utf8(&bytes[skills[at].start..end]).unwrap_or_default()
    }

    fn name_at(&self, place: &Place) -> &str {
        str::from_utf8(&self.signed.bytes[place.name.clone()]).unwrap_or_default()
    }

    /// The newest version of every skill whose JSON passes `sieve`. An entry too new to read is an error of its own.
    pub fn releases_where(&self, sieve: impl Fn(&str) -> bool) -> impl Iterator<Item = Result<Release>> {
        (0..self.skill_count()).filter(move |&at| sieve(self.raw_entry(at))).map(|at| self.release_at(at))
    }

    pub fn releases(&self) -> impl Iterator<Item = Result<Release>> {
        (0..self.skill_count()).map(|at| self.release_at(at))
    }

    /// One of the [`Self::skill_count`] entries, so that several threads can share the parsing.
    pub fn release_at(&self, at: usize) -> Result<Release> {
        read_entry(self.raw_entry(at), self.name_at(&self.document.skills[at]))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.document.skills.iter().map(|place| self.name_at(place)).filter(|name| !name.is_empty())
    }

    /// The newest version of a skill, if the catalog has it.
    pub fn find(&self, name: &str) -> Result<Option<Release>> {
        let skills = &self.document.skills;
        // Our indexes are sorted, but the format does not promise it.
        let sorted = skills.binary_search_by(|place| self.name_at(place).cmp(name)).ok();
        let at = sorted.or_else(|| skills.iter().position(|place| self.name_at(place) == name));
        at.map(|at| self.release_at(at)).transpose()
    }

    /// [`Self::find`], where absence is an error.
    pub fn get(&self, name: &str) -> Result<Release> {
        self.find(name)?.ok_or_else(|| {
            let hint = text::did_you_mean(name, self.names())
                .unwrap_or_else(|| "`aromba-verify search` lists what there is".into());
            Error::new("unknown-skill", format!("the catalog has no skill named `{name}`"), hint)
        })
    }

    /// The versions before `newest`, newest first.
    pub fn earlier(&self, source: &mut dyn Source, newest: &Release) -> Result<Vec<Result<Release>>> {
        let Some(file) = &newest.history else { return Ok(Vec::new()) };
        Self::history(source, newest.listing.name(), file)
    }

    /// The versions of a skill that is no longer offered, newest first.
    pub fn removed_versions(&self, source: &mut dyn Source, name: &str) -> Result<Vec<Result<Release>>> {
        self.removed().get(name).map_or(Ok(Vec::new()), |file| Self::history(source, name, file))
    }

    fn history(source: &mut dyn Source, name: &str, file: &FileRef) -> Result<Vec<Result<Release>>> {
        let bytes = file.fetch(source)?;
        let history = parse_document(&file.url, &bytes, index::FORMAT, |history: &History<&RawValue>| history.format)?;
        let own = history.versions.into_iter().map(RawValue::get).filter(|raw| name_of(raw) == Some(name));
        Ok(own.map(|raw| read_entry(raw, name)).collect())
    }

    /// One named version of a skill.
    pub fn get_version(&self, source: &mut dyn Source, name: &str, version: &Version) -> Result<Release> {
        let newest = self.get(name)?;
        if newest.listing.manifest.version == *version {
            return Ok(newest);
        }
        let earlier: Vec<Release> = self.earlier(source, &newest)?.into_iter().flatten().collect();
        let known = text::list([&newest].into_iter().chain(&earlier).map(|one| &one.listing.manifest.version).take(10));
        earlier.into_iter().find(|release| release.listing.manifest.version == *version).ok_or_else(|| {
            Error::new("unknown-version", format!("the catalog has no {name} {version}"), format!("it has {known}"))
        })
    }

    /// Refuses a version that may not be newly installed.
    pub fn require_available(&self, entry: &Entry) -> Result<()> {
        let hint = "choose another version with NAME@VERSION, or wait for a new one";
        if let Some(revocation) = entry.revocation(self.revoked()) {
            return Err(Error::new("revoked", format!("{} is revoked: {}", entry.listing, revocation.reason), hint));
        }
        match &entry.yanked {
            Some(reason) => Err(Error::new("yanked", format!("{} is yanked: {reason}", entry.listing), hint)),
            None => Ok(()),
        }
    }
}

/// Reads the entry that `raw` begins with.
fn read_entry(raw: &str, name: &str) -> Result<Release> {
    Entry::deserialize(&mut serde_json::Deserializer::from_str(raw)).map(Release::new).map_err(|error| {
        let message = format!("this release of Aromba cannot read the entry of `{name}`: {error}");
        Error::new("entry-too-new", message, "upgrade Aromba to install it; other skills are not affected")
    })
}
