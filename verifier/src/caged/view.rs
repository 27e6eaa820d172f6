//! A grant's paths as they resolve on this host, now. Nothing here changes the host.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use aromba_cage::{Access, Link, trace};
use aromba_catalog::Result;
use aromba_catalog::grant::Grant;
use aromba_catalog::path::PathPattern;
use aromba_catalog::places::{ReadPlace, read_place};
use aromba_io::PathContext;

use super::declared::{self, Found};
use super::fences::{self, Fences};
use super::{Target, Why};

/// All paths in here are real: they hold no link.
#[derive(Default)]
pub struct View {
    pub read: BTreeMap<PathBuf, Place>,
    /// With a target, only that. What a snapshot must copy, less what is hidden.
    pub write: BTreeMap<PathBuf, Place>,
    /// What lies in or was matched by a declared path, and is out of reach.
    pub hidden: BTreeMap<PathBuf, Why>,
    pub target: Option<Target>,
    pub notes: Vec<String>,
    pub(super) toolchains: Vec<PathBuf>,
    /// The links through which the declared names lead to their places.
    pub(super) links: Vec<Link>,
    pub(super) fences: Fences,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Folder,
    File,
    /// A write path with no `*`. The run creates it, as a folder.
    Missing,
}

/// How a program would find a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sight {
    /// Each with the place or hidden path that it lies in.
    Writable(PathBuf),
    Readable(PathBuf),
    Hidden(PathBuf, Why),
    Undeclared,
}

impl View {
    /// `own_folders` are Aromba's, hidden wherever they lie. `toolchains` are folders of programs that the owner lends.
    pub fn resolve(
        grant: &Grant,
        target: Option<&Target>,
        own_folders: &[PathBuf],
        toolchains: &[PathBuf],
    ) -> Result<Self> {
        let shows_nothing = grant.paths_read.is_empty() && grant.paths_write.is_empty() && toolchains.is_empty();
        let fences = if shows_nothing { Fences::of_aromba(own_folders) } else { Fences::survey(own_folders) }?;
        let mut view = Self { fences, ..Self::default() };
        view.admit_all(&grant.paths_write, Access::Write, grant)?;
        view.admit_all(&grant.paths_read, Access::Read, grant)?;
        if let Some(target) = target {
            view.narrow_to(target, grant);
        }
        toolchains.iter().try_for_each(|toolchain| view.lend(toolchain))?;
        view.drop_nested();
        view.guard_homes();
        view.hide_what_is_fenced();
        if !shows_nothing && rustix::process::geteuid().is_root() && !fences::hard_links_are_protected() {
            view.hide_hard_links();
        }
        Ok(view)
    }

    /// How the program would find `path`, which may hold links. System files are not considered.
    pub fn sight(&self, path: &Path) -> Result<Sight> {
        let real = trace(path).at("follow", path)?.real;
        let refused = path.ancestors().find_map(|above| Some((above, *self.hidden.get(above)?)));
        Ok(match (self.sight_of_real(&real), refused) {
            (Sight::Undeclared, Some((above, why))) => Sight::Hidden(above.into(), why),
            (Sight::Undeclared, None) if enclosing(&self.read, path).or(enclosing(&self.write, path)).is_some() => {
                Sight::Hidden(path.into(), Why::LinkLeadsOut)
            }
            (Sight::Undeclared, None) => {
                self.fences.forbids_reading(&real, false).map_or(Sight::Undeclared, |why| Sight::Hidden(real, why))
            }
            (sight, _) => sight,
        })
    }

    pub(super) fn sight_of_real(&self, real: &Path) -> Sight {
        let at = |above: &Path| match self.hidden.get(above) {
            Some(&why) if why != Why::NotWritable => Some(Sight::Hidden(above.into(), why)),
            _ if self.write.contains_key(above) => Some(Sight::Writable(above.into())),
            _ => self.read.contains_key(above).then(|| Sight::Readable(above.into())),
        };
        real.ancestors().find_map(at).unwrap_or(Sight::Undeclared)
    }

    fn admit_all(&mut self, patterns: &[PathPattern], access: Access, grant: &Grant) -> Result<()> {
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
        matches.into_iter().for_each(|(pattern, found)| self.admit(pattern, found, access, grant));
        Ok(())
    }

    fn admit(&mut self, pattern: &PathPattern, found: Found, access: Access, grant: &Grant) {
        let Found { named, trace, is_direct } = found;
        let place =
            trace.metadata.map_or(Place::Missing, |found| if found.is_dir() { Place::Folder } else { Place::File });
        let real = trace.real;
        if access == Access::Read && place == Place::Missing {
            return self.notes.push(format!("{} is absent", named.display()));
        }
        let refusal = if access == Access::Read {
            self.fences.forbids_reading(&real, place == Place::File && read_place(pattern) == ReadPlace::Credential)
        } else {
            self.fences.forbids_writing(&real, grant.may_change_projects)
        };
        let is_shown = enclosing(&self.write, &real).is_some()
            || (access == Access::Read && enclosing(&self.read, &real).is_some());
        if let Some(why) = refusal.or((!is_direct && !is_shown).then_some(Why::LinkLeadsOut)) {
            self.hidden.insert(named, why);
            return;
        }
        self.links.extend(trace.links);
        if is_direct {
            if access == Access::Read { &mut self.read } else { &mut self.write }.insert(real, place);
        }
    }

    fn narrow_to(&mut self, target: &Target, grant: &Grant) {
        let is_writable = enclosing(&self.write, &target.folder).is_some()
            && self.fences.forbids_writing(&target.folder, grant.may_change_projects).is_none();
        let is_declared = enclosing(&self.write, &target.folder).or(enclosing(&self.read, &target.folder)).is_some();
        self.write.clear();
        if is_declared {
            if is_writable { &mut self.write } else { &mut self.read }.insert(target.folder.clone(), Place::Folder);
        }
        self.links.extend(target.links.iter().cloned());
        self.target = Some(target.clone());
    }

    fn lend(&mut self, toolchain: &Path) -> Result<()> {
        let trace = trace(toolchain).at("follow", toolchain)?;
        if !trace.metadata.as_ref().is_some_and(|found| found.is_dir()) {
            self.notes.push(format!("the toolchain {} is absent", toolchain.display()));
        } else if let Some(why) = (self.fences.forbids_reading(&trace.real, false))
            .or((!declared::leads_to_its_own(&trace)).then_some(Why::LinkLeadsOut))
        {
            self.hidden.insert(toolchain.into(), why);
        } else {
            self.links.extend(trace.links);
            self.read.insert(trace.real.clone(), Place::Folder);
            self.toolchains.push(trace.real);
        }
        Ok(())
    }

    /// A rename cannot cross mounts, so a place inside another gets none of its own.
    fn drop_nested(&mut self) {
        let all = self.write.clone();
        self.write.retain(|path, _| path.parent().is_none_or(|parent| enclosing(&all, parent).is_none()));
        self.read.retain(|path, _| enclosing(&all, path).is_none());
    }

    /// Whoever writes a home's dot-files becomes its user. So a home in a write path is writable by that user alone, and
    /// others get only the folders in it that have no leading dot.
    fn guard_homes(&mut self) {
        let runs_as = self.target.as_ref().map_or(rustix::process::geteuid().as_raw(), |target| target.uid);
        let homes = self.fences.homes.iter().filter(|(_, can_log_in)| **can_log_in).map(|(home, _)| home);
        for home in homes {
            let is_own = runs_as != 0 && home.metadata().is_ok_and(|home| home.uid() == runs_as);
            if is_own || !matches!(self.sight_of_real(home), Sight::Writable(_)) {
                continue;
            }
            self.write.remove(home);
            self.read.insert(home.clone(), Place::Folder);
            let inside = declared::expand(&home.join("*")).into_iter();
            let folders = inside.filter(|path| path.symlink_metadata().is_ok_and(|found| found.is_dir()));
            self.write.extend(folders.map(|folder| (folder, Place::Folder)));
            self.notes.push(format!("{} is a home, so only the plain folders in it are writable", home.display()));
        }
    }

    fn hide_what_is_fenced(&mut self) {
        for (path, &why) in &self.fences.standing {
            let is_named = self.read.contains_key(path);
            let is_shown = matches!(self.sight_of_real(path), Sight::Readable(_) | Sight::Writable(_));
            if !is_named && (is_shown || path.starts_with("/usr")) && path.exists() {
                self.hidden.insert(path.clone(), why);
            }
        }
    }

    pub(super) fn hide_hard_links(&mut self) {
        let suspects = self.read.keys().chain(self.write.keys()).flat_map(|place| fences::suspect_hard_links(place));
        let shown: Vec<_> = suspects.filter(|path| !matches!(self.sight_of_real(path), Sight::Hidden(..))).collect();
        self.hidden.extend(shown.into_iter().map(|path| (path, Why::HardLink)));
        self.notes.push("fs.protected_hardlinks is off, so the declared paths were searched for hard links".into());
    }
}

/// The place that `path` is or lies in.
pub(super) fn enclosing<'a>(places: &BTreeMap<PathBuf, Place>, path: &'a Path) -> Option<&'a Path> {
    path.ancestors().find(|above| places.contains_key(*above))
}
