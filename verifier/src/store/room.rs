//! How much of the disk is taken, and how much can be spared.

use std::path::Path;

use aromba_catalog::Result;
use aromba_catalog::limits::{self, MIB};
use aromba_io::PathContext;
use rustix::fs::statvfs;
use walkdir::WalkDir;
use walkdir::os::unix::MetadataExt;

/// What even an empty file counts as, since it takes an inode.
const BLOCK: u64 = 4096;

/// What is free on the disk of `path`, above the floor.
pub fn spare_bytes(path: &Path) -> Result<u64> {
    let disk = statvfs(path).at("measure", path)?;
    let floor = limits::FREE_DISK.min(disk.f_blocks * disk.f_frsize / 20);
    Ok((disk.f_bavail * disk.f_frsize).saturating_sub(floor))
}

pub fn holds_more_than(folder: &Path, bytes: u64) -> bool {
    let found = WalkDir::new(folder).min_depth(1).into_iter().flatten().flat_map(|entry| entry.metadata());
    let mut total = 0;
    found.map(|found| (found.blocks() * 512).max(BLOCK)).any(|taken| {
        total += taken;
        total > bytes
    })
}

/// Watches a state folder while its chore runs. The folder is walked only when its disk has filled by another step.
pub struct Gauge<'a> {
    folder: &'a Path,
    most_free: Option<u64>,
}

impl<'a> Gauge<'a> {
    pub fn of(folder: &'a Path) -> Self {
        Self { folder, most_free: None }
    }

    /// Caches may pass the cap during a run, but neither without bound nor into the floor of free disk.
    pub fn has_overflowed(&mut self) -> bool {
        let Ok(disk) = statvfs(self.folder) else { return false };
        let free = (disk.f_bavail * disk.f_frsize).saturating_add(disk.f_favail.saturating_mul(BLOCK));
        let is_tight = spare_bytes(self.folder).is_ok_and(|spare| spare == 0);
        let (step, cap) = if is_tight { (MIB, limits::STATE_BYTES) } else { (32 * MIB, limits::STATE_BYTES_IN_A_RUN) };
        if self.most_free.is_some_and(|most| most.saturating_sub(free) < step) {
            self.most_free = self.most_free.max(Some(free));
            return false;
        }
        self.most_free = Some(free);
        holds_more_than(self.folder, cap)
    }
}
