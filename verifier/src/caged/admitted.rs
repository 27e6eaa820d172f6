//! Judges what a grant's patterns match on this host, path by path.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use aromba_cage::{Access, Link, trace};
use aromba_catalog::Result;
use aromba_catalog::grant::Grant;
use aromba_catalog::path::PathPattern;
use aromba_catalog::places::{ReadPlace, read_place};
use aromba_io::PathContext;

use super::Why;
use super::declared::{self, Found};
use super::fences::{self, Fences};

/// By real path: one that holds no link.
pub type Places = BTreeMap<PathBuf, Place>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Folder,
    File,
    /// A write path with no `*`. The run creates it, as a folder.
    Missing,
}

/// The place that `path` is or lies in.
pub fn enclosing<'a>(places: &Places, path: &'a Path) -> Option<&'a Path> {
    path.ancestors().find(|above| places.contains_key(*above))
}

#[derive(Default)]
pub struct Admitted {
    pub read: Places,
    pub write: Places,
    /// By the name that was declared or matched.
    pub refused: BTreeMap<PathBuf, Why>,
    pub notes: Vec<String>,
    /// The links through which the declared names lead to their places.
    pub links: Vec<Link>,
    pub toolchains: Vec<PathBuf>,
    pub fences: Fences,
    pub may_change_projects: bool,
    pub must_search_for_hard_links: bool,
}

impl Admitted {
    pub fn judge(grant: &Grant, own_folders: &[PathBuf], toolchains: &[PathBuf]) -> Result<Self> {
        if grant.paths_read.is_empty() && grant.paths_write.is_empty() && toolchains.is_empty() {
            return Ok(Self { fences: Fences::of_aromba(own_folders)?, ..Self::default() });
        }
        let mut admitted = Self {
            fences: Fences::survey(own_folders)?,
            may_change_projects: grant.may_change_projects,
            must_search_for_hard_links: rustix::process::geteuid().is_root() && !fences::hard_links_are_protected(),
            ..Self::default()
        };
        admitted.admit_all(&grant.paths_write, Access::Write)?;
        admitted.admit_all(&grant.paths_read, Access::Read)?;
        toolchains.iter().try_for_each(|toolchain| admitted.lend(toolchain))?;
        Ok(admitted)
    }

    pub fn may_write(&self, real: &Path) -> bool {
        enclosing(&self.write, real).is_some() && self.fences.forbids_writing(real, self.may_change_projects).is_none()
    }

    fn admit_all(&mut self, patterns: &[PathPattern], access: Access) -> Result<()> {
        let mut matches = Vec::new();
        for pattern in patterns {
            match declared::find(pattern.as_ref()) {
                Ok(found) if found.is_empty() => self.notes.push(format!("{pattern} matches nothing")),
                Ok(found) => matches.extend(found.into_iter().map(|found| (pattern, found))),
                Err(error) if access == Access::Read => self.notes.push(error.message),
                Err(error) => return Err(error),
            }
        }
        // Links that a user may have planted come last, and may lead only to what is shown by then.
        matches.sort_by_key(|(_, found)| !found.is_direct);
        matches.into_iter().for_each(|(pattern, found)| self.admit(pattern, found, access));
        Ok(())
    }

    fn admit(&mut self, pattern: &PathPattern, Found { named, trace, is_direct }: Found, access: Access) {
        let kind = |found: Metadata| if found.is_dir() { Place::Folder } else { Place::File };
        let (real, place) = (trace.real, trace.metadata.map_or(Place::Missing, kind));
        let mut is_shown = enclosing(&self.write, &real).is_some();
        let (refusal, places) = if access != Access::Read {
            (self.fences.forbids_writing(&real, self.may_change_projects), &mut self.write)
        } else if place == Place::Missing {
            return self.notes.push(format!("{} is absent", named.display()));
        } else {
            is_shown |= enclosing(&self.read, &real).is_some();
            let is_credential = place == Place::File && read_place(pattern) == ReadPlace::Credential;
            (self.fences.forbids_reading(&real, is_credential), &mut self.read)
        };
        let leads_out = !(is_direct || is_shown) || fences::forbids_passing(&trace.links);
        if let Some(why) = refusal.or(leads_out.then_some(Why::LinkLeadsOut)) {
            self.refused.insert(named, why);
            return;
        }
        self.links.extend(trace.links);
        places.extend(is_direct.then_some((real, place)));
    }

    fn lend(&mut self, toolchain: &Path) -> Result<()> {
        let trace = trace(toolchain).at("follow", toolchain)?;
        let planted = (!declared::leads_to_its_own(&trace)).then_some(Why::LinkLeadsOut);
        if !trace.metadata.is_some_and(|found| found.is_dir()) {
            self.notes.push(format!("the toolchain {} is absent", toolchain.display()));
        } else if let Some(why) = self.fences.forbids_reading(&trace.real, false).or(planted) {
            self.refused.insert(toolchain.into(), why);
        } else {
            self.links.extend(trace.links);
            self.read.insert(trace.real.clone(), Place::Folder);
            self.toolchains.push(trace.real);
        }
        Ok(())
    }
}
