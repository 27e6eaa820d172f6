//! Takes changes back. No file is ever written in place, so a hard link to one outside gains nothing.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;

use aromba_io::durable::UNFINISHED;
use rustix::fs::{
    AtFlags, Gid, Mode, OFlags, RenameFlags, Timespec, Timestamps, UTIME_OMIT, Uid, XattrFlags, chownat, fchmod,
    fchown, fremovexattr, fsetxattr, futimens, mkdirat, openat, renameat_with, symlinkat, syncfs, unlinkat,
};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::changes::{Change, digest_at};
use super::entry::{Entry, Kind};
use super::folder::{Cursor, Folder};
use super::pack::Pack;

const CHANGED_SINCE: &str = "it has changed since the run";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Restored {
    /// Files, links and folders that are as they were before the run.
    pub restored: usize,
    /// Those that the run had made.
    pub removed: usize,
    pub left_alone: Vec<LeftAlone>,
    /// Those that an error stood in the way of. Another `undo` tries them again.
    pub failed: Vec<LeftAlone>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LeftAlone {
    pub path: String,
    pub reason: String,
}

enum Step {
    Done,
    Needless,
    Left(&'static str),
}

struct Restorer<'a> {
    pack: &'a Pack,
    cursor: Cursor,
    report: Restored,
    /// One open folder on each file system that was written.
    written: BTreeMap<u64, File>,
}

/// Removes from the leaves up, then restores from the roots down. Running it again finishes what a crash cut short.
pub fn restore(changes: &[Change], pack: &Pack) -> io::Result<Restored> {
    let mut restorer = Restorer { pack, cursor: Cursor::default(), report: Restored::default(), written: [].into() };
    for change in changes.iter().rev().filter(|change| change.before.is_none()) {
        let step = restorer.remove(change);
        restorer.report.removed += restorer.note(change, step);
    }
    let earlier = || changes.iter().filter_map(|change| Some((change, change.before.as_ref()?)));
    let mut folders = Vec::new();
    for (change, old) in earlier() {
        let step = restorer.put_back(change, old);
        if old.kind == Kind::Folder && matches!(step, Ok(Step::Done)) {
            folders.push((change, old));
        } else {
            restorer.report.restored += restorer.note(change, step);
        }
    }
    // A folder gets its mode last, as that may forbid writing in it.
    for (change, old) in folders.into_iter().rev() {
        let step = restorer.finish_folder(change, old);
        restorer.report.restored += restorer.note(change, step);
    }
    restorer.written.values().try_for_each(syncfs)?;
    Ok(restorer.report)
}

impl Restorer<'_> {
    /// Gives 1 if the step was done.
    fn note(&mut self, change: &Change, step: io::Result<Step>) -> usize {
        let left = |reason| LeftAlone { path: change.path.path().display().to_string(), reason };
        match step.and_then(|step| self.remember_file_system(change, step)) {
            Ok(Step::Done) => return 1,
            Ok(Step::Needless) => {}
            Ok(Step::Left(reason)) => self.report.left_alone.push(left(reason.into())),
            Err(error) => self.report.failed.push(left(error.to_string())),
        }
        0
    }

    fn remember_file_system(&mut self, change: &Change, step: Step) -> io::Result<Step> {
        if let (Step::Done, Some((folder, _))) = (&step, self.cursor.seek(change.path.path())?)
            && !self.written.contains_key(&folder.device)
        {
            self.written.extend(folder.read(".".as_ref())?.map(|open| (folder.device, open)));
        }
        Ok(step)
    }

    fn is_as_left(&mut self, change: &Change, now: &Entry) -> io::Result<bool> {
        match &change.after {
            Some(left) if left.looks_like(now) => Ok(left.is_untouched(now)
                || (left.digest.is_some() && left.digest == digest_at(&mut self.cursor, &change.path, now)?)),
            _ => Ok(false),
        }
    }

    fn is_as_before(&mut self, change: &Change, old: &Entry, now: &Entry) -> io::Result<bool> {
        Ok(old.looks_like(now)
            && (old.kind != Kind::File
                || Some(self.pack.digest(old)?) == digest_at(&mut self.cursor, &change.path, now)?))
    }

    fn remove(&mut self, change: &Change) -> io::Result<Step> {
        let Some(now) = self.cursor.entry(change.path.path())? else { return Ok(Step::Needless) };
        if !self.is_as_left(change, &now)? {
            return Ok(Step::Left(CHANGED_SINCE));
        }
        self.cursor.seek(change.path.path())?.map_or(Ok(Step::Needless), |(folder, name)| unlink(folder, name, &now))
    }

    fn put_back(&mut self, change: &Change, old: &Entry) -> io::Result<Step> {
        let now = self.cursor.entry(change.path.path())?;
        match &now {
            Some(now) if self.is_as_left(change, now)? => {}
            Some(now) if self.is_as_before(change, old, now)? => return Ok(Step::Needless),
            Some(now) if is_half_made(old, now) => {}
            // Nothing is there either when an earlier `undo` was killed between clearing the way and filling it.
            None if change.after.as_ref().is_none_or(|left| needs_clearing(old, left)) => {}
            _ => return Ok(Step::Left(CHANGED_SINCE)),
        }
        // In another user's folder, a file may be open to those whom its old folder kept out.
        let found = self.cursor.seek(change.path.path())?.filter(|(folder, _)| folder.uid == old.folder_uid);
        let Some((folder, name)) = found else { return Ok(Step::Left("its folder is gone, or has changed hands")) };
        if old.kind == Kind::Special {
            return Ok(Step::Left("a socket, FIFO or device is not made again"));
        }
        let in_the_way = now.as_ref().filter(|now| needs_clearing(old, now));
        if let Some(Step::Left(reason)) = in_the_way.map(|now| unlink(folder, name, now)).transpose()? {
            return Ok(Step::Left(reason));
        }
        let replaces = now.is_some() && in_the_way.is_none();
        match old.kind {
            Kind::Folder => make_folder(folder, name, old, replaces),
            _ => replace(folder, name, old, replaces, self.pack),
        }
        .map(|()| Step::Done)
    }

    fn finish_folder(&mut self, change: &Change, old: &Entry) -> io::Result<Step> {
        let Some((folder, name)) = self.cursor.seek(change.path.path())? else { return Ok(Step::Left(CHANGED_SINCE)) };
        let open = open_folder(folder, name)?;
        if open.metadata()?.uid() != old.uid {
            return Ok(Step::Left(CHANGED_SINCE));
        }
        dress(&open, old).map(|()| Step::Done)
    }
}

/// Whether one of the two is a folder, so that no rename can put one in the other's place.
fn needs_clearing(old: &Entry, now: &Entry) -> bool {
    (old.kind == Kind::Folder) != (now.kind == Kind::Folder)
}

/// The mode of a folder until it is filled. The sticky bit tells it from one that a person made.
const HALF_MADE: u32 = 0o1700;

fn is_half_made(old: &Entry, now: &Entry) -> bool {
    (old.kind, now.kind) == (Kind::Folder, Kind::Folder) && now.mode & 0o1777 == HALF_MADE
}

fn unlink(folder: &Folder, name: &OsStr, now: &Entry) -> io::Result<Step> {
    match unlinkat(&folder.fd, name, if now.kind == Kind::Folder { AtFlags::REMOVEDIR } else { AtFlags::empty() }) {
        Err(Errno::NOTEMPTY) => Ok(Step::Left("it holds later work")),
        other => Ok(other.map(|()| Step::Done)?),
    }
}

fn open_folder(folder: &Folder, name: &OsStr) -> io::Result<File> {
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(openat(&folder.fd, name, flags, Mode::empty())?.into())
}

fn make_folder(folder: &Folder, name: &OsStr, old: &Entry, is_there: bool) -> io::Result<()> {
    if !is_there {
        mkdirat(&folder.fd, name, Mode::from(HALF_MADE))?;
    }
    let open = open_folder(folder, name)?;
    fchmod(&open, Mode::from(HALF_MADE))?;
    Ok(fchown(&open, Some(Uid::from_raw(old.uid)), Some(Gid::from_raw(old.gid)))?)
}

/// Makes a file or link beside its place, and moves it there whole.
fn replace(folder: &Folder, name: &OsStr, old: &Entry, replaces: bool, pack: &Pack) -> io::Result<()> {
    let beside = format!("{UNFINISHED}undo");
    let make = || match &old.target {
        Some(target) => make_link(folder, &beside, &target.0, old),
        None => make_file(folder, &beside, old, pack),
    };
    let discard = || unlinkat(&folder.fd, &beside, AtFlags::empty());
    let made = match make() {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists && discard().is_ok() => make(),
        other => other,
    };
    let rename = |flags| renameat_with(&folder.fd, &beside, &folder.fd, name, flags);
    let moved =
        made.and_then(|()| match rename(if replaces { RenameFlags::empty() } else { RenameFlags::NOREPLACE }) {
            // NFS knows no flags.
            Err(Errno::INVAL) => Ok(rename(RenameFlags::empty())?),
            other => Ok(other?),
        });
    moved.inspect_err(|_| _ = discard())
}

fn make_link(folder: &Folder, name: &str, target: &OsStr, old: &Entry) -> io::Result<()> {
    symlinkat(target, &folder.fd, name)?;
    // By descriptor: the folder's owner could swap the name for a hard link to another user's file.
    let link = File::from(openat(&folder.fd, name, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?);
    if !link.metadata()?.is_symlink() {
        return Err(io::Error::other(CHANGED_SINCE));
    }
    Ok(chownat(&link, "", Some(Uid::from_raw(old.uid)), Some(Gid::from_raw(old.gid)), AtFlags::EMPTY_PATH)?)
}

fn make_file(folder: &Folder, name: &str, old: &Entry, pack: &Pack) -> io::Result<()> {
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let file = File::from(openat(&folder.fd, name, flags, Mode::from(0o600))?);
    pack.extract(old, &file)?;
    fchown(&file, Some(Uid::from_raw(old.uid)), Some(Gid::from_raw(old.gid)))?;
    dress(&file, old)
}

/// Gives a file or folder its attributes, mode and time. A second name of a privileged program gets no privilege.
fn dress(file: &File, old: &Entry) -> io::Result<()> {
    // An access list that it inherited just now may be wider than the one that it had. Mostly there is none.
    let _ = fremovexattr(file, "system.posix_acl_access");
    for (name, value) in &old.attributes {
        if !(old.has_other_names && name.0 == "security.capability") {
            fsetxattr(file, &name.0, value, XattrFlags::empty())?;
        }
    }
    fchmod(file, Mode::from(if old.has_other_names { old.mode & 0o777 } else { old.mode }))?;
    let last_modification = Timespec { tv_sec: old.mtime.0, tv_nsec: old.mtime.1 };
    Ok(futimens(file, &Timestamps { last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT }, last_modification })?)
}
