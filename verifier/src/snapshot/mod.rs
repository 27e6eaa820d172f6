//! The copy that is made before a red run, and the way back to it.
//!
//! A snapshot is a folder named after its receipt. `pack` holds the files' bytes, and `before.json` says whose they
//! are. When the run ends, `changes.json` takes that list's place, and the bytes of unchanged files are freed.

mod changes;
mod entry;
mod folder;
mod make;
mod pack;
mod restore;
mod scan;

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use aromba_catalog::limits::{self, MIB};
use aromba_catalog::{Error, Result, text};
use aromba_io::{PathContext, durable, files, terminal};
use serde::{Deserialize, Serialize};

use crate::receipts::{Id, Receipt, Undoable};
use crate::store::Store;
use crate::store::document::{self, Format};
use crate::store::room::spare_bytes;
use changes::Change;
use pack::Pack;
pub use restore::Restored;
pub use scan::Scope;
use scan::Tree;

const PACK: &str = "pack";
const BEFORE: &str = "before.json";
const RECEIPT: &str = "receipt.json";
const CHANGES: &str = "changes.json";
/// What a line of `before.json` is reckoned at, besides its path.
const ENTRY_BYTES: u64 = 256;
const HEARTBEAT: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
struct Before {
    format: Format,
    scope: Scope,
    tree: Tree,
}

#[derive(Serialize, Deserialize)]
struct Changes {
    format: Format,
    changes: Vec<Change>,
}

/// A snapshot whose run has not ended.
pub struct Taken {
    folder: PathBuf,
    before: Before,
}

/// A snapshot that knows what its run changed.
pub struct Sealed {
    folder: PathBuf,
    changes: Vec<Change>,
}

impl Taken {
    /// Copies the scope, which lies in `paths`, with the unfinished receipt. A failure leaves nothing behind.
    pub fn new(store: &Store, receipt: &mut Receipt, paths: &[PathBuf], scope: Scope) -> Result<Self> {
        sweep(store)?;
        let mut tree = scope.scan(limits::SNAPSHOT_FILES)?;
        require_room(store, &tree)?;
        let folder = folder_of(store, receipt);
        let paths = paths.iter().map(|path| path.display().to_string()).collect();
        receipt.undo = Some(Undoable { paths, changed: None, until: receipt.started + limits::SNAPSHOT_AGE });
        let copy = || {
            durable::make_folder(&folder, 0o700)?;
            scan::settle(&tree);
            Pack::write(&folder.join(PACK), &mut tree)?;
            let before = Before { format: Format, scope, tree };
            document::write(&folder.join(BEFORE), &before)?;
            document::write(&folder.join(RECEIPT), receipt).map(|()| before)
        };
        let before = copy().inspect_err(|_| {
            receipt.undo = None;
            let _ = files::remove(&folder);
        })?;
        Ok(Self { folder, before })
    }

    /// Does the work, then notes what it changed.
    pub fn around<T>(self, receipt: &mut Receipt, work: impl FnOnce(&mut Receipt) -> T) -> T {
        let folder = self.folder.clone();
        let done = with_heartbeat(&folder.join(PACK), || work(receipt));
        match self.seal(None) {
            Ok(sealed) => receipt.undo.iter_mut().for_each(|undo| undo.changed = Some(sealed.changes.len())),
            Err(error) => receipt.outcome.notes.push(format!("`undo` will have to go by the files' times: {error}")),
        }
        receipt.stop_clock();
        document::write(&folder.join(RECEIPT), receipt).unwrap_or_else(terminal::warn);
        done
    }

    /// Notes what has changed. `ended` is for a run that was killed, and could not do this itself.
    fn seal(self, ended: Option<(i64, i64)>) -> Result<Sealed> {
        let Self { folder, before } = self;
        let pack = open_pack(&folder)?;
        let mut after = before.scope.scan(usize::MAX)?;
        scan::settle(&after);
        ended.into_iter().for_each(|ended| changes::forget_later_work(&mut after, &before.tree, ended));
        let sealed = Changes { format: Format, changes: changes::between(before.tree, after, &pack)? };
        document::write(&folder.join(CHANGES), &sealed)?;

        files::remove(&folder.join(BEFORE))?;
        let kept = sealed.changes.iter().filter_map(|change| change.before.as_ref()).filter(|old| old.size > 0);
        pack.keep_only(kept.map(|old| old.offset..old.offset + old.size)).at("trim", folder.join(PACK))?;
        Ok(Sealed { folder, changes: sealed.changes })
    }
}

impl Sealed {
    /// The snapshot of a receipt, whose run must have ended.
    pub fn find(store: &Store, receipt: &Receipt) -> Result<Option<Self>> {
        sweep(store)?;
        let folder = folder_of(store, receipt);
        if let Some(Changes { changes, .. }) = read(&folder.join(CHANGES))? {
            return Ok(Some(Self { folder, changes }));
        }
        let Some(before) = read(&folder.join(BEFORE))? else { return Ok(None) };
        let pack = fs::metadata(folder.join(PACK)).at("read", folder.join(PACK))?;
        Taken { folder, before }.seal(Some((pack.mtime(), pack.mtime_nsec()))).map(Some)
    }

    /// All that [`Self::restore`] may touch.
    pub fn scope(&self) -> Scope {
        Scope::exactly(self.changes.iter().map(|change| change.path.clone()).collect())
    }

    pub fn restore(&self) -> Result<Restored> {
        restore::restore(&self.changes, &open_pack(&self.folder)?).at("sync what was restored from", &self.folder)
    }
}

fn folder_of(store: &Store, receipt: &Receipt) -> PathBuf {
    store.snapshots(&receipt.skill).join(receipt.id.as_str())
}

/// A snapshot keeps its own copy of the receipt, which a talkative chore's journal may not hold for seven days.
pub fn receipt_of(store: &Store, id: &Id) -> Result<Option<Receipt>> {
    let folder = all(store)?.into_iter().find(|folder| folder.ends_with(id.as_str()));
    folder.map_or(Ok(None), |folder| read(&folder.join(RECEIPT)))
}

/// Keeps the pack's time fresh while the work goes on. Should we be killed, that tells the run's changes from later ones.
fn with_heartbeat<T>(pack: &Path, work: impl FnOnce() -> T) -> T {
    let beat = || File::open(pack).and_then(|pack| pack.set_modified(SystemTime::now()));
    let (alive, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut goes_on = true;
            while goes_on {
                goes_on = ended.recv_timeout(HEARTBEAT) == Err(mpsc::RecvTimeoutError::Timeout);
                let _ = beat();
            }
        });
        let _alive = alive;
        work()
    })
}

fn open_pack(folder: &Path) -> Result<Pack> {
    let path = folder.join(PACK);
    File::options().read(true).write(true).open(&path).map(Pack).at("open", path)
}

/// These documents are as long as the list of files, which no other limit bounds.
fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    files::if_found(fs::read(path)).at("read", path)?.map(|bytes| document::parse(path, &bytes)).transpose()
}

/// A snapshot that is still promised is never dropped to make room for another.
fn require_room(store: &Store, tree: &Tree) -> Result<()> {
    let needed: u64 = tree.iter().map(|(path, entry)| entry.size + path.0.len() as u64 + ENTRY_BYTES).sum();
    let budget = store.config()?.snapshots_budget_mb.saturating_mul(MIB);
    let in_folder = |folder: &PathBuf| [PACK, BEFORE, CHANGES].map(|name| folder.join(name));
    let sizes = all(store)?.into_iter().flat_map(|folder| in_folder(&folder)).flat_map(fs::metadata);
    let left = budget.saturating_sub(sizes.map(|file| file.blocks() * 512).sum());
    let spare = spare_bytes(store.var())?;
    let (room, of_what, hint) = if left < spare {
        (left, "is left of the snapshots budget", "raise it with `aromba-verify config snapshots_budget_mb MB`")
    } else {
        (spare, "of the disk can be spared", "free some space")
    };
    if needed <= room {
        return Ok(());
    }
    let message = format!("the copy would take {}, and {} {of_what}", text::size(needed), text::size(room));
    Err(Error::new("snapshot-too-large", message, hint))
}

fn all(store: &Store) -> Result<Vec<PathBuf>> {
    let of_skills = files::paths_in(&store.snapshots(""))?;
    Ok(of_skills.iter().map(|folder| files::paths_in(folder)).collect::<Result<Vec<_>>>()?.concat())
}

/// Removes the snapshots that are past their days.
pub fn sweep(store: &Store) -> Result<()> {
    let is_old = |folder: &PathBuf| {
        let id = folder.file_name().and_then(|name| name.to_str()?.parse::<Id>().ok());
        id.is_some_and(|id| id.is_older_than(limits::SNAPSHOT_AGE))
    };
    all(store)?.iter().filter(|folder| is_old(folder)).try_for_each(|folder| files::remove(folder))
}
