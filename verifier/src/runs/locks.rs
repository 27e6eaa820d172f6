//! Makes runs of one chore take turns, and all who write in one folder, `undo` among them.
//!
//! The locks are empty files of our own, since any local user could hold one on the written folder itself.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use aromba_catalog::{Digest, Result};
use aromba_io::files;
use aromba_io::lock::{Lock, Sharing};

use crate::store::Store;

#[derive(Default)]
#[must_use]
pub struct RunLocks {
    held: Vec<Lock>,
    pub had_to_wait: bool,
}

impl RunLocks {
    /// Waits for the chore, and for all who write in, above or below the `written` paths.
    pub fn wait(store: &Store, chore: &str, written: &[PathBuf]) -> Result<Self> {
        let folder = store.locks();
        let file_for = |path: &Path| file(&folder, &path.to_string_lossy());
        let above = written.iter().flat_map(|path| path.ancestors().skip(1));
        // All take their locks in one order, so no two wait for each other.
        let mut wanted: BTreeMap<_, _> = above.map(|path| (file_for(path), Sharing::Shared)).collect();
        wanted.extend(written.iter().map(|path| (file_for(path), Sharing::Exclusive)));

        let take_each = || {
            let mut locks = Self::default().and(&folder, Sharing::Shared)?;
            for (file, sharing) in [(file(&folder, chore), Sharing::Exclusive)].into_iter().chain(wanted) {
                // Whether it is there shows in the next step.
                let _ = File::create_new(&file);
                locks = locks.and(&file, sharing)?;
            }
            Result::<_>::Ok(locks)
        };
        // A disk too full for an empty file stops no cleanup: the run then has the whole server to itself.
        take_each().or_else(|_| Self::default().and(&folder, Sharing::Exclusive))
    }

    fn and(mut self, path: &Path, sharing: Sharing) -> Result<Self> {
        let at_once = Lock::try_take(path, sharing)?;
        self.had_to_wait |= at_once.is_none();
        self.held.push(at_once.map_or_else(|| Lock::wait(path, sharing), Ok)?);
        Ok(self)
    }

    pub fn is_running(store: &Store, chore: &str) -> bool {
        matches!(Lock::try_take(&file(&store.locks(), chore), Sharing::Shared), Ok(None))
    }

    /// Removes the lock files, at a moment when nothing runs.
    pub fn sweep(store: &Store) -> Result<()> {
        let Some(_all) = Lock::try_take(&store.locks(), Sharing::Exclusive)? else { return Ok(()) };
        files::paths_in(&store.locks())?.iter().try_for_each(|file| files::remove(file))
    }
}

fn file(folder: &Path, locked: &str) -> PathBuf {
    folder.join(format!("{:.32}", Digest::of(locked.as_bytes())))
}
