//! What one cage shows of this host, as it is now. Nothing here changes the host.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aromba_cage::trace;
use aromba_catalog::Result;
use aromba_catalog::grant::Grant;
use aromba_io::PathContext;

use super::admitted::{Admitted, Places, enclosing};
use super::{Place, Target, Why, declared, fences};

pub struct View {
    pub read: Places,
    /// With a target, only that. What a snapshot must copy, less what is hidden.
    pub write: Places,
    /// What lies in or was matched by a declared path, and is out of reach.
    pub hidden: BTreeMap<PathBuf, Why>,
    pub target: Option<Target>,
    pub notes: Vec<String>,
    pub(super) admitted: Arc<Admitted>,
}

/// How a program would find a path. Each comes with the place or hidden path that it lies in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    Writable(PathBuf),
    Readable(PathBuf),
    Hidden(PathBuf, Why),
    Undeclared,
}

impl View {
    /// `own_folders` are Aromba's, hidden wherever they lie. `toolchains` are folders of programs that the owner lends.
    pub fn resolve(grant: &Grant, own_folders: &[PathBuf], toolchains: &[PathBuf]) -> Result<Self> {
        Ok(Self::new(Admitted::judge(grant, own_folders, toolchains)?.into(), None))
    }

    /// The view of the run for one of this view's [`targets`](super::targets).
    pub fn narrowed_to(&self, target: Target) -> Self {
        Self::new(self.admitted.clone(), Some(target))
    }

    fn new(admitted: Arc<Admitted>, target: Option<Target>) -> Self {
        let (mut read, mut write) = (admitted.read.clone(), Places::new());
        match &target {
            Some(Target { folder, .. }) => {
                if admitted.may_write(folder) { &mut write } else { &mut read }.insert(folder.clone(), Place::Folder);
            }
            // A rename cannot cross mounts, so a place inside another gets none of its own.
            None => {
                write.extend(admitted.write.iter().map(|(path, &place)| (path.clone(), place)).filter(|(path, _)| {
                    path.parent().is_none_or(|parent| enclosing(&admitted.write, parent).is_none())
                }))
            }
        }
        read.retain(|path, _| enclosing(&write, path).is_none());

        let (hidden, notes) = (admitted.refused.clone(), admitted.notes.clone());
        let mut view = Self { read, write, hidden, target, notes, admitted: admitted.clone() };
        view.guard_homes(&admitted);
        view.hide_what_is_fenced(&admitted);
        if admitted.must_search_for_hard_links {
            view.hide_hard_links();
        }
        view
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

    /// Whoever writes a home's dot-files becomes its user. So a home in a write path is writable by that user alone, and
    /// others get only the folders in it that have no leading dot.
    fn guard_homes(&mut self, admitted: &Admitted) {
        let runs_as = self.target.as_ref().map_or(rustix::process::geteuid().as_raw(), |target| target.uid);
        let is_own = |home: &Path| runs_as != 0 && home.metadata().is_ok_and(|home| home.uid() == runs_as);
        for (home, &can_log_in) in within(&admitted.fences.homes, self.write.keys()) {
            if can_log_in && !is_own(home) {
                self.write.remove(home);
                self.read.insert(home.clone(), Place::Folder);
                let inside = declared::expand(&home.join("*")).into_iter();
                let folders = inside.filter(|path| path.symlink_metadata().is_ok_and(|found| found.is_dir()));
                self.write.extend(folders.map(|folder| (folder, Place::Folder)));
                self.notes.push(format!("{} is a home, so only the plain folders in it are writable", home.display()));
            }
        }
    }

    fn hide_what_is_fenced(&mut self, admitted: &Admitted) {
        let system = PathBuf::from("/usr");
        for (path, &why) in
            within(&admitted.fences.standing, self.read.keys().chain(self.write.keys()).chain([&system]))
        {
            let is_named_credential = self.read.get(path) == Some(&Place::File);
            if !is_named_credential && !self.is_hidden(path) && path.exists() {
                self.hidden.insert(path.clone(), why);
            }
        }
    }

    fn hide_hard_links(&mut self) {
        let suspects = self.read.keys().chain(self.write.keys()).flat_map(|place| fences::suspect_hard_links(place));
        let shown: Vec<_> = suspects.filter(|path| !self.is_hidden(path)).collect();
        self.hidden.extend(shown.into_iter().map(|path| (path, Why::HardLink)));
        self.notes.push("fs.protected_hardlinks is off, so the declared paths were searched for hard links".into());
    }

    fn is_hidden(&self, real: &Path) -> bool {
        matches!(self.sight_of_real(real), Sight::Hidden(..))
    }
}

/// The entries of `map` that lie in one of `places`, in order. Paths sort by component, so those in a place adjoin.
fn within<'m, 'p, T: Ord>(
    map: &'m BTreeMap<PathBuf, T>,
    places: impl Iterator<Item = &'p PathBuf>,
) -> BTreeSet<(&'m PathBuf, &'m T)> {
    let from = |place: &'p PathBuf| map.range::<PathBuf, _>((Bound::Included(place), Bound::Unbounded));
    places.flat_map(|place| from(place).take_while(move |(path, _)| path.starts_with(place))).collect()
}
