//! Lists what a run may write.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use aromba_catalog::{Error, Result, limits};
use aromba_io::PathContext;
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Kind, Name};
use super::folder::{Cursor, Folder};

/// Sorted by path.
pub type Tree = Vec<(Name, Entry)>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Scope {
    pub(super) roots: Vec<Name>,
    /// Whether what lies below the roots belongs to it.
    deep: bool,
    hidden: Vec<Name>,
}

impl Scope {
    /// These resolved paths and all below them, but for what the cage hides.
    pub fn trees(roots: &[PathBuf], hidden: &[PathBuf]) -> Self {
        let names = |paths: &[PathBuf]| paths.iter().map(|path| Name(path.into())).collect();
        Self { roots: names(roots), deep: true, hidden: names(hidden) }
    }

    pub(super) fn exactly(roots: Vec<Name>) -> Self {
        Self { roots, deep: false, hidden: Vec::new() }
    }

    /// Stops as soon as there are more than `most` entries.
    pub(super) fn scan(&self, most: usize) -> Result<Tree> {
        let mut found = Vec::new();
        let mut cursor = Cursor::default();
        for root in &self.roots {
            found.extend(cursor.entry(root.path()).at("read", root.path())?.map(|entry| (root.clone(), entry)));
        }
        let mut next = 0;
        while let Some((name, entry)) = found.get(next).filter(|_| self.deep) {
            next += 1;
            if entry.kind == Kind::Folder {
                self.list(name.path().to_owned(), &mut found)?;
            }
            if found.len() > most {
                let message = format!("more than the limit of {} files", limits::SNAPSHOT_FILES);
                return Err(Error::new("too-large", message, "name a smaller folder"));
            }
        }
        found.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        // One root may lie in another.
        found.dedup_by(|one, other| one.0 == other.0);
        Ok(found)
    }

    fn list(&self, path: PathBuf, found: &mut Tree) -> Result<()> {
        let Some(folder) = Folder::open(&path).at("read", &path)? else { return Ok(()) };
        for name in folder.names().at("list", &path)? {
            let child = Name(path.join(&name.0).into());
            if !self.hidden.contains(&child) {
                found.extend(folder.entry(&name.0).at("read", child.path())?.map(|entry| (child, entry)));
            }
        }
        Ok(())
    }
}

/// File times move in ticks. Waits out the tick of the newest change, so that any later change shows in its ctime.
pub fn settle(tree: &Tree) {
    let Some((seconds, nanos)) = tree.iter().map(|(_, entry)| entry.ctime).max() else { return };
    // Some file systems keep whole seconds only.
    let newest = if nanos == 0 { (seconds + 1, 0) } else { (seconds, nanos) };
    let is_pending = || {
        let now = clock_gettime(ClockId::RealtimeCoarse);
        (now.tv_sec, now.tv_nsec) <= newest && newest.0 <= now.tv_sec + 1
    };
    while is_pending() {
        sleep(Duration::from_millis(1));
    }
}
