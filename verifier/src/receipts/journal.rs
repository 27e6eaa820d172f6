//! A chore's receipts, one JSON document a line. Writing one, or reading the last, costs the same however many there are.
//!
//! When `current.jsonl` is full or old, it takes the place of `previous.jsonl`. That bounds their bytes and their age.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use aromba_catalog::chore::Color;
use aromba_catalog::{Result, limits};
use aromba_io::{PathContext, durable, files};

use super::{Id, Receipt, Status};
use crate::store::{Store, document};

const CURRENT: &str = "current.jsonl";
const PREVIOUS: &str = "previous.jsonl";

pub struct Journal(PathBuf);

impl Journal {
    pub fn of(store: &Store, skill: &str, chore: &str) -> Self {
        Self(store.receipts(skill).join(chore))
    }

    /// Those of one skill, or of all, whether still installed or not.
    pub fn all(store: &Store, skill: Option<&str>) -> Result<Vec<Self>> {
        let skills = skill.map_or_else(|| files::paths_in(&store.receipts("")), |one| Ok(vec![store.receipts(one)]))?;
        let chores = skills.iter().map(|folder| files::paths_in(folder)).collect::<Result<Vec<_>>>()?;
        Ok(chores.into_iter().flatten().map(Self).collect())
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    /// The receipt of a run that was approved or red is made durable. Any other costs no fsync.
    pub(super) fn append(&self, receipt: &Receipt) -> Result<()> {
        let path = self.0.join(CURRENT);
        let open = || File::options().read(true).append(true).create(true).mode(0o600).open(&path).at("write", &path);
        let mut file = open().or_else(|_| files::make_folder(&self.0, 0o700).and_then(|()| open()))?;
        let mut line = document::line(receipt);
        let size = file.metadata().at("read", &path)?.len();
        if size > 0 && (size + line.len() as u64 > limits::RECEIPTS_BYTES / 2 || began_long_ago(&file)) {
            fs::rename(&path, self.0.join(PREVIOUS)).at("write", &path)?;
            file = open()?;
        } else if size > 0 && !ends_its_line(&file, size).at("read", &path)? {
            line.insert(0, b'\n');
        }
        file.write_all(&line).at("write", &path)?;
        if receipt.approved || (receipt.color == Color::Red && receipt.status != Status::Waiting) {
            let names = self.0.ancestors().take(4).map(Path::to_owned);
            durable::sync_all(&names.chain([path]).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// Shows receipts to `visit`, newest first, until it gives false. A run that wrote two counts by its second.
    pub fn walk(&self, mut visit: impl FnMut(Receipt) -> bool) -> Result<()> {
        let mut last: Option<Id> = None;
        // A line that a crash or a full disk cut short is passed over.
        let mut on_line = |line: &[u8]| match serde_json::from_slice::<Receipt>(line) {
            Ok(receipt) if last.replace(receipt.id.clone()).as_ref() != Some(&receipt.id) => visit(receipt),
            _ => true,
        };
        for path in [CURRENT, PREVIOUS].map(|name| self.0.join(name)) {
            let Some(file) = files::if_found(File::open(&path)).at("read", &path)? else { continue };
            if !lines_backwards(&file, &mut on_line).at("read", &path)? {
                break;
            }
        }
        Ok(())
    }

    pub fn newest(&self, wanted: impl Fn(&Receipt) -> bool) -> Result<Option<Receipt>> {
        let mut found = None;
        self.walk(|receipt| {
            found = Some(receipt).filter(&wanted);
            found.is_none()
        })?;
        Ok(found)
    }

    /// Removes the files in which even the newest receipt is old.
    pub fn sweep(&self) -> Result<()> {
        for path in [CURRENT, PREVIOUS].map(|name| self.0.join(name)) {
            if files::is_older_than(&path, limits::RECEIPTS_AGE) {
                files::remove(&path)?;
            }
        }
        Ok(())
    }
}

/// Judged by the first receipt's id, which its line begins with.
fn began_long_ago(file: &File) -> bool {
    let mut start = [0; 64];
    let first = file.read_at(&mut start, 0).ok().and_then(|length| {
        str::from_utf8(start[..length].split(|byte| *byte == b'"').nth(3)?).ok()?.parse::<Id>().ok()
    });
    first.is_some_and(|id| id.is_older_than(limits::RECEIPTS_AGE / 2))
}

fn ends_its_line(file: &File, size: u64) -> io::Result<bool> {
    let mut last = [0];
    file.read_exact_at(&mut last, size - 1).map(|()| last == *b"\n")
}

/// Gives false as soon as `on_line` does.
fn lines_backwards(file: &File, on_line: &mut impl FnMut(&[u8]) -> bool) -> io::Result<bool> {
    let (mut unread, mut rest) = (file.metadata()?.len(), Vec::new());
    while unread > 0 {
        let length = unread.min(4096 + 2 * rest.len() as u64);
        unread -= length;
        let mut bytes = vec![0; length as usize];
        file.read_exact_at(&mut bytes, unread)?;
        bytes.append(&mut rest);
        let mut lines = bytes.split(|byte| *byte == b'\n');
        if unread > 0 {
            rest = lines.next().unwrap_or_default().to_vec();
        }
        if !lines.rev().all(&mut *on_line) {
            return Ok(false);
        }
    }
    Ok(true)
}
