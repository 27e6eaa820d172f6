//! Puts one thing back. No file is ever written in place, so a hard link to one outside gains nothing.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;

use aromba_io::durable::UNFINISHED;
use rustix::fs::{
    AtFlags, CWD, Gid, Mode, OFlags, RenameFlags, Timespec, Timestamps, UTIME_OMIT, Uid, XattrFlags, chownat, fchmod,
    fchown, fremovexattr, fsetxattr, futimens, linkat, mkdirat, openat, renameat_with, symlinkat, unlinkat,
};
use rustix::io::Errno;

use super::entry::{Entry, Kind};
use super::folder::Folder;
use super::pack::Pack;

pub const CHANGED_SINCE: &str = "it has changed since the run";
/// The mode of a folder until it is filled. The sticky bit tells it from one that a person made.
pub const HALF_MADE: u32 = 0o1700;

pub enum Step {
    Done,
    /// A folder, which is to be finished once it is filled.
    Begun {
        inode: u64,
    },
    Needless,
    Left(&'static str),
}

pub fn unlink(folder: &Folder, name: &OsStr, now: &Entry) -> io::Result<Step> {
    match unlinkat(&folder.fd, name, if now.kind == Kind::Folder { AtFlags::REMOVEDIR } else { AtFlags::empty() }) {
        Err(Errno::NOTEMPTY) => Ok(Step::Left("it holds later work")),
        other => Ok(other.map(|()| Step::Done)?),
    }
}

pub fn open_folder(folder: &Folder, name: &OsStr) -> io::Result<File> {
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(openat(&folder.fd, name, flags, Mode::empty())?.into())
}

pub fn begin_folder(folder: &Folder, name: &OsStr, old: &Entry, now: Option<&Entry>) -> io::Result<Step> {
    if now.is_none() {
        mkdirat(&folder.fd, name, Mode::from(HALF_MADE))?;
    }
    let open = open_folder(folder, name)?;
    let found = open.metadata()?;
    // The owner of the folder above could have moved another into its place just now.
    if !now.map_or(found.mode() & 0o1777 == HALF_MADE, |now| now.inode == found.ino()) {
        return Ok(Step::Left(CHANGED_SINCE));
    }
    fchmod(&open, Mode::from(HALF_MADE))?;
    fchown(&open, Some(Uid::from_raw(old.uid)), Some(Gid::from_raw(old.gid)))?;
    Ok(Step::Begun { inode: found.ino() })
}

/// Makes a file or link beside its place, and moves it there whole. With a `twin`, it is another name of that.
pub fn replace(
    folder: &Folder,
    name: &OsStr,
    old: &Entry,
    replaces: bool,
    pack: &Pack,
    twin: Option<&File>,
) -> io::Result<()> {
    let beside = format!("{UNFINISHED}undo");
    let make = || match &old.target {
        Some(target) => make_link(folder, &beside, &target.0, old),
        None if twin.is_some_and(|twin| make_hard_link(folder, &beside, twin).is_ok()) => Ok(()),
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

/// By descriptor, so that it names the very file that was checked.
fn make_hard_link(folder: &Folder, name: &str, twin: &File) -> io::Result<()> {
    Ok(linkat(CWD, format!("/proc/self/fd/{}", twin.as_raw_fd()), &folder.fd, name, AtFlags::SYMLINK_FOLLOW)?)
}

fn make_file(folder: &Folder, name: &str, old: &Entry, pack: &Pack) -> io::Result<()> {
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let file = File::from(openat(&folder.fd, name, flags, Mode::from(0o600))?);
    pack.extract(old, &file)?;
    fchown(&file, Some(Uid::from_raw(old.uid)), Some(Gid::from_raw(old.gid)))?;
    dress(&file, old)
}

/// Gives a file or folder its attributes, mode and time. A second name of a privileged program gets no privilege.
pub fn dress(file: &File, old: &Entry) -> io::Result<()> {
    // An access list that it inherited just now may be wider than the one that it had. Mostly there is none.
    let _ = fremovexattr(file, "system.posix_acl_access");
    if old.kind == Kind::Folder {
        let _ = fremovexattr(file, "system.posix_acl_default");
    }
    for (name, value) in &old.attributes {
        if !(old.has_other_names && name.0 == "security.capability") {
            fsetxattr(file, &name.0, value, XattrFlags::empty())?;
        }
    }
    fchmod(file, Mode::from(if old.has_other_names { old.mode & 0o777 } else { old.mode }))?;
    let last_modification = Timespec { tv_sec: old.mtime.0, tv_nsec: old.mtime.1 };
    Ok(futimens(file, &Timestamps { last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT }, last_modification })?)
}
