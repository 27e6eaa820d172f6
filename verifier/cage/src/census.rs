//! Measures a running cage from outside.

use std::os::fd::BorrowedFd;

use rustix::fs::{self, AtFlags, Dir, Mode, OFlags};
use rustix::io::Result;

/// Whether the cage with this root has more than `limit` processes and threads, besides its pid 1.
pub fn has_more_tasks(root: BorrowedFd, limit: u64) -> Result<bool> {
    let proc = fs::openat(root, c"proc", OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let mut tasks = 0;
    for entry in Dir::read_from(&proc)? {
        let entry = entry?;
        let Some(pid @ 2..) = entry.file_name().to_str().ok().and_then(|name| name.parse::<u32>().ok()) else {
            continue;
        };
        // The folder has a link for each thread, and two of its own.
        let threads = fs::statat(&proc, format!("{pid}/task"), AtFlags::empty()).map(|folder| folder.st_nlink);
        tasks += threads.map_or(0, |links| links.saturating_sub(2)) as usize;
        if tasks as u64 > limit {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn is_full(scratch: BorrowedFd) -> Result<bool> {
    fs::fstatvfs(scratch).map(|space| space.f_bavail == 0 || space.f_favail == 0)
}
