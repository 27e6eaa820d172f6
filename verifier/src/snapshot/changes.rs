//! What a run changed: the difference between the snapshot and the files as the run left them.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};

use aromba_catalog::{Digest, Result};
use aromba_io::{PathContext, files};
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Kind, Name};
use super::folder::Cursor;
use super::pack::Pack;
use super::scan::Tree;

#[derive(Serialize, Deserialize)]
pub struct Change {
    pub path: Name,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    /// Another name that the file had: one that the run left alone, or else the first to be restored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twin: Option<Name>,
}

/// Sorted by path. Only files that were touched are read.
pub fn between(before: Tree, after: Tree, pack: &Pack) -> Result<Vec<Change>> {
    let (mut before, mut after) = (before.into_iter().peekable(), after.into_iter().peekable());
    let (mut changes, mut cursor, mut twins) = (Vec::new(), Cursor::default(), BTreeMap::new());
    while let Some(path) = before.peek().into_iter().chain(after.peek()).map(|(path, _)| path).min().cloned() {
        let [before, after] = [&mut before, &mut after].map(|tree| Some(tree.next_if(|(next, _)| *next == path)?.1));
        let mut change = Change { path, before, after, twin: None };
        let is_real = change.is_real(&mut cursor, pack).at("read", change.path.path())?;
        if let Some(file) = change.shared_file().filter(|file| !is_real || !twins.contains_key(file)) {
            twins.insert(file, change.path.clone());
        }
        if is_real {
            changes.push(change);
        }
    }
    for change in &mut changes {
        change.twin =
            change.shared_file().and_then(|file| twins.get(&file)).filter(|twin| **twin != change.path).cloned();
    }
    Ok(changes)
}

/// Leaves out what changed after the run `ended`. That makes it look gone, so `undo` will find later work in its place.
pub fn forget_later_work(after: &mut Tree, before: &Tree, ended: (i64, i64)) {
    let mut moved_in = BTreeSet::new();
    after.retain(|(path, now)| {
        let old = before.binary_search_by(|(other, _)| other.cmp(path)).ok().map(|at| &before[at].1);
        let is_later = now.ctime > ended || path.path().parent().is_some_and(|parent| moved_in.contains(parent));
        // Moving a folder changes no time of what is in it.
        if is_later && now.kind == Kind::Folder && old.is_none_or(|old| old.inode != now.inode) {
            moved_in.insert(path.path().to_owned());
        }
        !is_later || old.is_some_and(|old| old.is_untouched(now))
    });
}

impl Change {
    /// What all the names of one file had in common. The time tells inodes of two file systems apart.
    fn shared_file(&self) -> Option<(u64, (i64, i64))> {
        self.before.as_ref().filter(|old| old.has_other_names).map(|old| (old.inode, old.ctime))
    }

    /// Notes the digest of the new file. A file that was written again with the same bytes is no change.
    fn is_real(&mut self, cursor: &mut Cursor, pack: &Pack) -> io::Result<bool> {
        if self.before.as_ref().zip(self.after.as_ref()).is_some_and(|(old, new)| new.is_untouched(old)) {
            return Ok(false);
        }
        let Some(new) = self.after.as_mut().filter(|new| new.kind == Kind::File) else { return Ok(true) };
        new.digest = digest_at(cursor, &self.path, new)?;
        match &self.before {
            Some(old) if old.looks_like(new) => Ok(Some(pack.digest(old)?) != new.digest),
            _ => Ok(true),
        }
    }
}

pub fn digest_at(cursor: &mut Cursor, path: &Name, entry: &Entry) -> io::Result<Option<Digest>> {
    cursor.read(path.path())?.map(|file| files::digest(file.take(entry.size))).transpose()
}
