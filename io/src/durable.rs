//! Writes that survive a crash, and are seen whole or not at all.

use std::fs::{File, Permissions};
use std::io::Write;
use std::num::NonZeroU64;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::thread;

use aromba_catalog::Result;
use rustix::fs::{Advice, fadvise};
use tempfile::NamedTempFile;

use crate::PathContext;

/// How the names of unfinished files begin. Only a crash leaves one behind.
pub const UNFINISHED: &str = ".unfinished-";

/// Replaces the file at `path` in one step, and waits until the disk has it.
pub fn replace(path: &Path, mode: u32, bytes: &[u8]) -> Result<()> {
    replace_with_parts(path, mode, &[bytes])
}

pub fn replace_with_parts(path: &Path, mode: u32, parts: &[&[u8]]) -> Result<()> {
    prepare(path, mode, parts)?.persist(path).map_err(|failure| failure.error).at("write", path)?;
    sync(folder_of(path))
}

/// As [`replace`], but fails if the file exists.
pub fn create(path: &Path, mode: u32, bytes: &[u8]) -> Result<()> {
    prepare(path, mode, &[bytes])?.persist_noclobber(path).map_err(|failure| failure.error).at("create", path)?;
    sync(folder_of(path))
}

fn prepare(path: &Path, mode: u32, parts: &[&[u8]]) -> Result<NamedTempFile> {
    let temporary = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(folder_of(path)).at("write", path)?;
    let mut file = temporary.as_file();
    file.set_permissions(Permissions::from_mode(mode)).at("write", path)?;
    parts.iter().try_for_each(|part| file.write_all(part)).at("write", path)?;
    file.sync_all().at("write", path)?;
    Ok(temporary)
}

/// Waits until the disk has a file's bytes, or a folder's list of names.
pub fn sync(path: &Path) -> Result<()> {
    File::open(path).and_then(|file| file.sync_all()).at("sync", path)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes a folder and those above it, each with this mode less the umask, and waits until the disk has them.
pub fn make_folder(folder: &Path, mode: u32) -> Result<()> {
    let missing = folder.ancestors().take_while(|above| !above.as_os_str().is_empty() && !above.exists());
    let missing: Vec<&Path> = missing.collect();
    crate::files::make_folder(folder, mode)?;
    missing.into_iter().try_for_each(|made| sync(folder_of(made)))
}

/// Removes what a crash left unfinished in a folder. The caller must hold the lock that its writers take.
pub fn sweep(folder: &Path) -> Result<()> {
    let names = crate::files::names_in(folder)?;
    let mut unfinished = names.iter().filter(|name| name.starts_with(UNFINISHED));
    unfinished.try_for_each(|name| crate::files::remove(&folder.join(name)))
}

/// [`sync`] for several paths, side by side: the disk then takes their writes and flushes together.
pub fn sync_all(paths: &[PathBuf]) -> Result<()> {
    const THREADS: usize = 4;
    let sync_each = |share: &[PathBuf]| share.iter().try_for_each(|path| sync(path));
    let mut shares = paths.chunks(paths.len().div_ceil(THREADS).max(1));
    let own = shares.next().unwrap_or_default();
    thread::scope(|scope| {
        let (mut others, mut synced) = (Vec::new(), Ok(()));
        for share in shares {
            match thread::Builder::new().spawn_scoped(scope, move || sync_each(share)) {
                Ok(other) => others.push(other),
                // At the limit of tasks, it is only slower.
                Err(_) => synced = synced.and(sync_each(share)),
            }
        }
        let synced = synced.and(sync_each(own));
        synced.and(others.into_iter().try_for_each(|other| other.join().expect("syncing does not panic")))
    })
}

/// A long file that goes to the disk while it is written, so that little is left for its sync.
pub struct Streaming<'a> {
    file: &'a File,
    written: u64,
    started: u64,
}

impl<'a> Streaming<'a> {
    const STRIDE: u64 = 2 << 20;

    pub fn new(file: &'a File) -> Self {
        Self { file, written: 0, started: 0 }
    }

    pub fn write(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        self.file.write_all(bytes)?;
        self.written += bytes.len() as u64;
        let due = self.written - self.written % Self::STRIDE;
        if due > self.started {
            // Linux starts to write out the pages that it is told are not needed. It is only advice.
            let _ = fadvise(self.file, self.started, NonZeroU64::new(due - self.started), Advice::DontNeed);
            self.started = due;
        }
        Ok(())
    }
}
