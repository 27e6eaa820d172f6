//! Reaches files through the descriptor of their folder, so that a link planted anywhere on the way leads nowhere.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Dir, Mode, OFlags, ResolveFlags, fstat, openat, openat2, readlinkat, statat};
use rustix::io::Errno;

use super::entry::{Entry, Kind, Name};

pub struct Folder {
    pub fd: OwnedFd,
    pub uid: u32,
    pub device: u64,
    path: PathBuf,
}

/// Makes `None` of a path that is gone, or that now leads through a link.
fn if_there<T>(result: Result<T, Errno>) -> io::Result<Option<T>> {
    match result {
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => Ok(None),
        other => Ok(Some(other?)),
    }
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Option<Self>> {
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let opened = if_there(openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS))?;
        let Some(fd) = opened else { return Ok(None) };
        let stat = fstat(&fd)?;
        Ok(Some(Self { fd, uid: stat.st_uid, device: stat.st_dev, path: path.into() }))
    }

    pub fn names(&self) -> io::Result<Vec<Name>> {
        let Some(listing) = self.read(".".as_ref())? else { return Ok(Vec::new()) };
        let names = Dir::new(listing)?.map(|entry| Ok(Name::of(entry?.file_name().to_bytes())));
        names.filter(|name| !matches!(name, Ok(Name(name)) if name == "." || name == "..")).collect()
    }

    pub fn entry(&self, name: &OsStr) -> io::Result<Option<Entry>> {
        let Some(stat) = if_there(statat(&self.fd, name, AtFlags::SYMLINK_NOFOLLOW))? else { return Ok(None) };
        let mut entry = Entry::new(&stat, self.uid);
        if entry.kind == Kind::Link {
            entry.target = if_there(readlinkat(&self.fd, name, []))?.map(|target| Name::of(target.as_bytes()));
        }
        Ok(Some(entry))
    }

    /// Opens a file or folder. A FIFO that has taken its place does not block.
    pub fn read(&self, name: &OsStr) -> io::Result<Option<File>> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        // Cleanup chores judge by access times, so a copy should leave them be. Only an owner or root may ask that.
        let opened = match openat(&self.fd, name, flags | OFlags::NOATIME, Mode::empty()) {
            Err(Errno::PERM) => openat(&self.fd, name, flags, Mode::empty()),
            other => other,
        };
        Ok(if_there(opened)?.map(File::from))
    }
}

/// Finds the folder of one path after another, and keeps the last one open.
#[derive(Default)]
pub struct Cursor(Option<Folder>);

impl Cursor {
    pub fn seek<'a>(&mut self, path: &'a Path) -> io::Result<Option<(&Folder, &'a OsStr)>> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(None) };
        if self.0.as_ref().is_none_or(|folder| folder.path.as_os_str() != parent.as_os_str()) {
            self.0 = Folder::open(parent)?;
        }
        Ok(self.0.as_ref().map(|folder| (folder, name)))
    }

    pub fn entry(&mut self, path: &Path) -> io::Result<Option<Entry>> {
        self.seek(path)?.map_or(Ok(None), |(folder, name)| folder.entry(name))
    }

    pub fn read(&mut self, path: &Path) -> io::Result<Option<File>> {
        self.seek(path)?.map_or(Ok(None), |(folder, name)| folder.read(name))
    }
}
