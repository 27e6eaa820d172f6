//! The catalog's fences and write allowlist, laid over this host's real paths and homes.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use aromba_cage::{Link, trace};
use aromba_catalog::Result;
use aromba_catalog::places::{self, ReadPlace, WritePlace, read_place, write_place};
use aromba_io::PathContext;
use rustix::fs::{AtFlags, Mode, OFlags, statat};
use walkdir::WalkDir;

use super::{Why, accounts, declared};

#[derive(Default)]
pub struct Fences {
    /// What exists and must stay hidden, where it really lies.
    pub standing: BTreeMap<PathBuf, Why>,
    /// Each home, with whether someone logs in there.
    pub homes: BTreeMap<PathBuf, bool>,
}

impl Fences {
    /// Aromba's own folders alone: enough for a cage that shows no declared path.
    pub fn of_aromba(own_folders: &[PathBuf]) -> Result<Self> {
        let real = |folder| {
            Ok((trace(&std::path::absolute(folder).at("find", folder)?).at("follow", folder)?.real, Why::Aromba))
        };
        Ok(Self { standing: own_folders.iter().map(real).collect::<Result<_>>()?, homes: BTreeMap::new() })
    }

    pub fn survey(own_folders: &[PathBuf]) -> Result<Self> {
        let mut fences = Self { homes: accounts::homes()?, ..Self::of_aromba(own_folders)? };
        let of_homes = fences.homes.keys().flat_map(|home| credentials_in(home));
        for path in declared::expand_all(places::FENCED).into_iter().chain(of_homes) {
            // A user whose `.ssh` links to /var/log must not blind the chores that watch it.
            if let Some(trace) = trace(&path).ok().filter(declared::leads_to_its_own) {
                fences.standing.entry(trace.real).or_insert(Why::Fenced);
            }
        }
        Ok(fences)
    }

    /// Why a real path may not be read, if it may not. With `is_named_credential`, the skill has the PIN for it.
    pub fn forbids_reading(&self, real: &Path, is_named_credential: bool) -> Option<Why> {
        let standing = real.ancestors().find_map(|above| self.standing.get(above).copied());
        if standing == Some(Why::Aromba) {
            return standing;
        }
        let in_homes = self.as_if_in_usual_homes(real, |_| true);
        let is_allowed = |place| place == ReadPlace::Open || (place == ReadPlace::Credential && is_named_credential);
        let is_open = in_homes.map(read_place).chain([read_place(real)]).all(is_allowed);
        (!is_open || (standing.is_some() && !is_named_credential)).then_some(Why::Fenced)
    }

    /// Why a real path may not be written, if it may not.
    pub fn forbids_writing(&self, real: &Path, may_change_projects: bool) -> Option<Why> {
        let in_home = self.as_if_in_usual_homes(real, |can_log_in| can_log_in).next();
        // A project that is itself a home is judged as a project here, and guarded by the view.
        let place = match in_home.filter(|_| !self.homes.contains_key(real)) {
            Some(usual) => write_place(usual),
            None => write_place(real),
        };
        let is_allowed = place == WritePlace::Scratch || (place == WritePlace::Project && may_change_projects);
        self.forbids_reading(real, false).or((!is_allowed).then_some(Why::NotWritable))
    }

    /// The catalog's rules know `/root` and `/home/*`. This is `real` as they would know it, for each home above it.
    fn as_if_in_usual_homes(&self, real: &Path, wanted: fn(bool) -> bool) -> impl Iterator<Item = PathBuf> {
        let homes = real.ancestors().filter(move |above| self.homes.get(*above).copied().is_some_and(wanted));
        homes.filter_map(move |home| Some(Path::new("/home/user").join(real.strip_prefix(home).ok()?)))
    }
}

/// Those that exist. Every account has a home to ask, so each is opened once and no path is built in vain.
fn credentials_in(home: &Path) -> Vec<PathBuf> {
    let opened = rustix::fs::open(home, OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
    let is_absent = |name: &str| opened.as_ref().is_ok_and(|home| statat(home, name, AtFlags::empty()).is_err());
    let names =
        [places::HOME_FENCED, places::HOME_CREDENTIAL_FOLDERS, places::HOME_CREDENTIAL_FILES].into_iter().flatten();
    names.filter(|name| !is_absent(name)).map(|name| home.join(name)).filter(|path| path.exists()).collect()
}

/// Whether one of these links lies where no cage may show it, as `/proc/self` does.
pub fn forbids_passing(links: &[Link]) -> bool {
    links.iter().any(|link| matches!(read_place(&link.at), ReadPlace::Fenced | ReadPlace::Undeclarable))
}

/// Whether the kernel keeps users from linking to files that they cannot already read and write.
pub fn hard_links_are_protected() -> bool {
    fs::read("/proc/sys/fs/protected_hardlinks").is_ok_and(|setting| setting.starts_with(b"1"))
}

/// The files at or below `place` that have a second name, and lie where someone but their owner could have put them.
pub fn suspect_hard_links(place: &Path) -> impl Iterator<Item = PathBuf> {
    let is_suspect = |path: &Path| {
        let file = path.symlink_metadata().ok().filter(|file| file.is_file() && file.nlink() > 1)?;
        let folder = path.parent()?.symlink_metadata().ok()?;
        Some(folder.mode() & 0o022 != 0 || ![0, file.uid()].contains(&folder.uid()))
    };
    let paths = WalkDir::new(place).into_iter().flatten().map(|entry| entry.path().to_owned());
    paths.filter(move |path| is_suspect(path) == Some(true))
}
