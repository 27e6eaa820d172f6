//! Takes back each change whose path is still as the run left it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use aromba_io::files;
use rustix::fs::{fstat, syncfs};
use serde::{Deserialize, Serialize};

use super::changes::{Change, digest_at};
use super::entry::{Entry, Kind, Name};
use super::folder::Cursor;
use super::make::{CHANGED_SINCE, HALF_MADE, Step, begin_folder, dress, open_folder, replace, unlink};
use super::pack::Pack;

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
    let needed = restorer.git_objects_built_upon(changes);
    for change in changes.iter().rev().filter(|change| change.before.is_none()) {
        if needed.iter().any(|objects| change.path.path().starts_with(objects)) {
            continue;
        }
        let step = restorer.remove(change);
        restorer.report.removed += restorer.note(change, step);
    }
    let earlier = || changes.iter().filter_map(|change| Some((change, change.before.as_ref()?)));
    let mut folders = Vec::new();
    for (change, old) in earlier() {
        match restorer.put_back(change, old) {
            Ok(Step::Begun { inode }) => folders.push((change, old, inode)),
            step => restorer.report.restored += restorer.note(change, step),
        }
    }
    // A folder gets its mode last, as that may forbid writing in it.
    for (change, old, inode) in folders.into_iter().rev() {
        let step = restorer.finish_folder(change, old, inode);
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
            Ok(Step::Begun { .. } | Step::Needless) => {}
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

    /// Commits that were made since the run rest on the objects that it fetched, though none of those has changed.
    fn git_objects_built_upon(&mut self, changes: &[Change]) -> BTreeSet<PathBuf> {
        let mut needed = BTreeSet::new();
        for change in changes {
            let path = change.path.path();
            let Some(git) = path.ancestors().find(|above| above.ends_with(".git")) else { continue };
            let names_commits =
                ["HEAD", "refs", "packed-refs", "logs"].iter().any(|part| path.starts_with(git.join(part)));
            if names_commits && self.has_moved_on(change).unwrap_or(true) {
                needed.insert(git.join("objects"));
            }
        }
        let left = |objects: &PathBuf| LeftAlone {
            path: objects.display().to_string(),
            reason: "later commits may rest on what the run added".into(),
        };
        self.report.left_alone.extend(needed.iter().map(left));
        needed
    }

    fn has_moved_on(&mut self, change: &Change) -> io::Result<bool> {
        let Some(now) = self.cursor.entry(change.path.path())? else {
            return Ok(change.before.is_some() && change.after.is_some());
        };
        let is_as_before = change.before.as_ref().map_or(Ok(false), |old| self.is_as_before(change, old, &now))?;
        Ok(!is_as_before && !self.is_as_left(change, &now)?)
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
            Some(now) if !is_another_folder(change, old, now) && self.is_as_left(change, now)? => {}
            Some(now) if self.is_as_before(change, old, now)? => return Ok(Step::Needless),
            Some(now) if is_half_made(old, now) => {}
            // Nothing is there either when an earlier `undo` was killed between clearing the way and filling it.
            None if change.after.as_ref().is_none_or(|left| needs_clearing(old, left)) => {}
            _ => return Ok(Step::Left(CHANGED_SINCE)),
        }
        // A twin that cannot be read is no reason to go without the file.
        let twin = change.twin.as_ref().and_then(|twin| self.open_twin(twin, old).ok().flatten());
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
        let still_there = now.as_ref().filter(|_| in_the_way.is_none());
        match old.kind {
            Kind::Folder => begin_folder(folder, name, old, still_there),
            _ => replace(folder, name, old, still_there.is_some(), self.pack, twin.as_ref()).map(|()| Step::Done),
        }
    }

    /// The file's other name, if that is as the file was. A privileged program gets no second name.
    fn open_twin(&mut self, twin: &Name, old: &Entry) -> io::Result<Option<File>> {
        let is_privileged = old.mode > 0o777 || old.attributes.iter().any(|(name, _)| name.0 == "security.capability");
        if is_privileged || !self.cursor.entry(twin.path())?.is_some_and(|now| old.looks_like(&now)) {
            return Ok(None);
        }
        let Some(file) = self.cursor.read(twin.path())? else { return Ok(None) };
        let is_same = old.looks_like(&Entry::new(&fstat(&file)?, old.folder_uid))
            && files::digest((&file).take(old.size))? == self.pack.digest(old)?;
        Ok(is_same.then_some(file))
    }

    fn finish_folder(&mut self, change: &Change, old: &Entry, inode: u64) -> io::Result<Step> {
        let Some((folder, name)) = self.cursor.seek(change.path.path())? else { return Ok(Step::Left(CHANGED_SINCE)) };
        let open = open_folder(folder, name)?;
        if open.metadata()?.ino() != inode {
            return Ok(Step::Left(CHANGED_SINCE));
        }
        dress(&open, old).map(|()| Step::Done)
    }
}

/// Whether one of the two is a folder, so that no rename can put one in the other's place.
fn needs_clearing(old: &Entry, now: &Entry) -> bool {
    (old.kind == Kind::Folder) != (now.kind == Kind::Folder)
}

/// A folder's mode and owner are set in place, so it must be the very one that the run left.
fn is_another_folder(change: &Change, old: &Entry, now: &Entry) -> bool {
    (old.kind, now.kind) == (Kind::Folder, Kind::Folder)
        && change.after.as_ref().is_none_or(|left| left.inode != now.inode)
}

fn is_half_made(old: &Entry, now: &Entry) -> bool {
    (old.kind, now.kind) == (Kind::Folder, Kind::Folder) && now.mode & 0o1777 == HALF_MADE
}
