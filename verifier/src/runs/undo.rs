//! Takes back a red run.

use std::path::PathBuf;

use aromba_catalog::chore::Color;
use aromba_catalog::commands::Slot;
use aromba_catalog::{Error, Result, limits, text};

use super::locks::RunLocks;
use crate::receipts::{Id, Receipt, Status, Undid};
use crate::snapshot::{Restored, Sealed, Taken};
use crate::store::Store;
use crate::timers;

/// Gives the undo's own receipt. `may_restart` is asked about the units that the run restarted.
pub fn undo(store: &Store, id: &Id, may_restart: impl FnOnce(&[String]) -> bool) -> Result<Receipt> {
    let run = Receipt::find(store, id)?;
    let paths: Vec<PathBuf> = run.undo.iter().flat_map(|undo| &undo.paths).map(PathBuf::from).collect();
    let commands = |run: &Receipt| -> Vec<Vec<String>> {
        run.outcome.requests.iter().filter(|call| call.ran).map(|call| call.words.clone()).collect()
    };
    if paths.is_empty() && commands(&run).is_empty() {
        return Err(no_snapshot(&run));
    }
    let _locks = RunLocks::wait(store, &run.address(), &paths)?;
    // The run may have been under way until now.
    let run = Receipt::find(store, id)?;

    let mut receipt = Receipt::of_undo(&run);
    let files = match Sealed::find(store, &run)? {
        Some(snapshot) => restore(store, &snapshot, &paths, &mut receipt)?,
        None if paths.is_empty() => Restored::default(),
        None => return Err(no_snapshot(&run)),
    };
    receipt.status = Status::Ok;
    if !files.failed.is_empty() {
        let message = format!("{} could not be restored", text::count(files.failed.len(), "path"));
        receipt.stop(Error::new("undo-incomplete", message, format!("mend the cause, and undo {id} again")));
    }

    let commands = commands(&run);
    let mut restarted = restarted_units(&commands);
    if files.restored + files.removed == 0 || restarted.is_empty() || !may_restart(&restarted) {
        restarted.clear();
    } else if let Err(error) = timers::systemctl(&["restart"], &restarted) {
        restarted.clear();
        receipt.stop(Error { hint: "the files are restored; restart it by hand".into(), ..error });
    }
    let not_taken_back = commands.iter().map(|words| words.join(" ")).collect();
    receipt.undid = Some(Undid { receipt: id.clone(), files, not_taken_back, restarted });
    receipt.store(store);
    Ok(receipt)
}

/// A snapshot cannot tell the chore's writes from another program's during the run, so what an undo takes away is kept.
fn restore(store: &Store, snapshot: &Sealed, paths: &[PathBuf], receipt: &mut Receipt) -> Result<Restored> {
    match Taken::new(store, receipt, paths, snapshot.scope()) {
        Ok(way_back) => way_back.around(receipt, |receipt| {
            receipt.store(store);
            receipt.status = Status::Ok;
            snapshot.restore()
        }),
        Err(cause) => {
            receipt.outcome.notes.push(format!("this undo cannot itself be undone: {cause}"));
            snapshot.restore()
        }
    }
}

fn restarted_units(commands: &[Vec<String>]) -> Vec<String> {
    let unit_of = |words: &Vec<String>| match &words[..] {
        [program, verb, unit] if program == "/usr/bin/systemctl" && verb == "restart" => Some(unit.clone()),
        _ => None,
    };
    let mut units: Vec<String> = commands.iter().filter_map(unit_of).filter(|unit| Slot::Unit.admits(unit)).collect();
    units.sort();
    units.dedup();
    units
}

fn no_snapshot(run: &Receipt) -> Error {
    let days = text::count((limits::SNAPSHOT_AGE.as_secs() / 86_400) as usize, "day");
    let (code, why) = match run {
        Receipt { undo: Some(_), .. } => ("snapshot-expired", format!("its snapshot was kept for {days}")),
        Receipt { status: Status::Waiting, .. } => ("no-snapshot", "it waited, and never ran".into()),
        Receipt { color: Color::Red, .. } => ("no-snapshot", "no snapshot was made for it".into()),
        Receipt { color, .. } => ("no-snapshot", format!("it is {color}, and only red runs get a snapshot")),
    };
    let id = &run.id;
    Error::new(code, format!("{id} cannot be undone: {why}"), format!("`aromba-verify receipts {id}` says what it did"))
}
