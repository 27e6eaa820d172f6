//! Kernel locks. They end with their holder, so none is ever stale.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use aromba_catalog::Result;

use crate::{PathContext, terminal};

/// Held until it is dropped. It writes nothing, so a full disk does not stand in its way.
#[must_use]
pub struct Lock {
    file: File,
}

#[derive(Clone, Copy)]
pub enum Sharing {
    Exclusive,
    Shared,
}

impl Lock {
    /// Locks a file or folder that exists. If it must wait, it says for whom.
    pub fn wait(path: &Path, sharing: Sharing) -> Result<Self> {
        if let Some(lock) = Self::try_take(path, sharing)? {
            return Ok(lock);
        }
        let file = File::open(path).at("lock", path)?;
        let holder = holder(&file).unwrap_or_else(|| "another process".into());
        terminal::say(format_args!("Waiting for {holder}, which holds the lock on {}", path.display()));
        match sharing {
            Sharing::Exclusive => file.lock(),
            Sharing::Shared => file.lock_shared(),
        }
        .at("lock", path)?;
        Ok(Self { file })
    }

    /// Gives `None` if another process holds the lock.
    pub fn try_take(path: &Path, sharing: Sharing) -> Result<Option<Self>> {
        let file = File::open(path).at("lock", path)?;
        let taken = match sharing {
            Sharing::Exclusive => file.try_lock(),
            Sharing::Shared => file.try_lock_shared(),
        };
        match taken {
            Err(TryLockError::WouldBlock) => Ok(None),
            other => other.at("lock", path).map(|()| Some(Self { file })),
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough while a process that is just starting has a copy of the descriptor.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

/// Asks the kernel who holds a lock. A line of `/proc/locks` is `1: FLOCK ADVISORY WRITE pid major:minor:inode 0 EOF`.
fn holder(file: &File) -> Option<String> {
    let inode = format!(":{}", file.metadata().ok()?.ino());
    let locks = fs::read_to_string("/proc/locks").ok()?;
    let pid = locks.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "FLOCK", _, _, pid, place, ..] if place.ends_with(&inode) => Some(pid),
        _ => None,
    })?;
    let command = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    Some(format!("process {pid} ({})", command.trim_end_matches('\0').replace('\0', " ")))
}
