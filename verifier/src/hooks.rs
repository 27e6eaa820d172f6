//! What follows from a change to the store.

use aromba_catalog::Result;
use aromba_io::{files, terminal};

use crate::alerts::{self, Board};
use crate::receipts::Journal;
use crate::runs::locks::RunLocks;
use crate::snapshot;
use crate::store::Locked;
use crate::timers::{self, Timer};

/// After `init`.
pub fn initialized(store: &Locked) -> Result<()> {
    if let Some(line) = timers::cron_line(store, &Timer::refresh())? {
        terminal::hint(format_args!("to hear of revoked skills, refresh daily with this line in `crontab -e`: {line}"));
    }
    timers::set_up(store)
}

/// After a skill was installed, updated, enabled, disabled or removed, or its chores' settings changed.
/// Calling it again does no harm.
pub fn skill_changed(store: &Locked, name: &str) -> Result<()> {
    let record = store.record(name)?;
    record.iter().try_for_each(|record| store.align_settings(record))?;
    let enabled = record.as_ref().filter(|record| record.enabled);
    for path in files::paths_in(&store.alerts(name))? {
        let chore = path.file_stem().and_then(|chore| enabled?.listing.chore(chore.to_str()?));
        if chore.is_none() {
            files::remove(&path)?;
        }
    }
    if Board::of_catalog(store).exists() {
        review_catalog(store)?;
    }
    timers::follow(store, name, enabled)
}

/// After every attempt to refresh, good or bad.
pub fn refreshed(store: &Locked) -> Result<()> {
    review_catalog(store)
}

fn review_catalog(store: &Locked) -> Result<()> {
    alerts::review_catalog(store).map(|posted| posted.deliver_news(store))
}

/// With the daily refresh: old notices get another try, and what is past its age goes, even if no chore runs.
pub fn daily(store: &Locked) -> Result<()> {
    alerts::outbox::Posted::default().deliver(store);
    snapshot::sweep(store)?;
    Journal::all(store, None)?.iter().try_for_each(Journal::sweep)?;
    RunLocks::sweep(store)
}
