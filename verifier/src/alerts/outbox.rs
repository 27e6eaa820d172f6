//! Notices wait here, durably and in order, until they have been delivered.

use std::path::PathBuf;

use aromba_catalog::{Error, Result, limits, text};
use aromba_io::lock::{Lock, Sharing};
use aromba_io::{durable, files, terminal};
use jiff::Timestamp;

use super::{Channel, Notice};
use crate::store::{Store, document};

/// What came of posting. Delivery is a step of its own, so that a slow server holds no lock of a run.
#[derive(Default)]
#[must_use]
pub struct Posted {
    is_news: bool,
    /// Those that the disk had no room for. A full disk is the very thing to hear about, so they are still sent.
    unstored: Vec<Notice>,
    fault: Option<Error>,
}

fn folder(store: &Store) -> PathBuf {
    store.var().join("outbox")
}

/// Oldest first.
pub fn waiting(store: &Store) -> Result<Vec<PathBuf>> {
    let mut paths = files::paths_in(&folder(store))?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
    Ok(paths)
}

pub(super) fn post(store: &Store, notices: Vec<Notice>) -> Posted {
    let mut posted = Posted { is_news: !notices.is_empty(), ..Posted::default() };
    for notice in notices {
        let name = format!("{:020}-{}.json", Timestamp::now().as_nanosecond(), std::process::id());
        if let Err(error) = document::write(&folder(store).join(name), &notice) {
            posted.fault = Some(error);
            posted.unstored.push(notice);
        }
    }
    posted
}

impl Posted {
    /// Takes the next step only if every notice is safely stored.
    pub(super) fn then(self, step: impl FnOnce() -> Result<()>) -> Self {
        Self { fault: self.fault.or_else(|| step().err()), ..self }
    }

    /// For a command that has other work, and should not wait on a server for old notices' sake.
    pub fn deliver_news(self, store: &Store) {
        if self.is_news {
            self.deliver(store);
        }
    }

    /// Sends all that waits. Trouble is only warned of: it is no fault of the command, and there will be another try.
    pub fn deliver(self, store: &Store) -> usize {
        self.fault.iter().for_each(|fault| terminal::warn(format_args!("the open alerts were not stored: {fault}")));
        flush(store, self.is_news, &self.unstored).unwrap_or_else(|error| {
            terminal::warn(format_args!("a notification was not delivered, and will be tried again: {error}"));
            0
        })
    }
}

/// Gives the number delivered. Unless it `must_wait`, it leaves the work to whoever is at it.
fn flush(store: &Store, must_wait: bool, unstored: &[Notice]) -> Result<usize> {
    let has_waiting = !waiting(store)?.is_empty();
    if !has_waiting && unstored.is_empty() {
        return Ok(0);
    }
    let Some(mut channel) = Channel::of(&store.config()?) else { return Ok(0) };
    let mut delivered = 0;
    if has_waiting {
        let lock = match Lock::try_take(&folder(store), Sharing::Exclusive)? {
            None if must_wait => Some(Lock::wait(&folder(store), Sharing::Exclusive)?),
            taken => taken,
        };
        delivered = lock.map_or(Ok(0), |_lock| send_waiting(store, &mut channel))?;
    }
    unstored.iter().try_for_each(|notice| channel.send(notice))?;
    Ok(delivered + unstored.len())
}

/// Stops at the first failure, so that no "cleared" overtakes its alert.
fn send_waiting(store: &Store, channel: &mut Channel) -> Result<usize> {
    let paths = waiting(store)?;
    let (dropped, kept) = paths.split_at(paths.len().saturating_sub(limits::OUTBOX_NOTICES));
    if !dropped.is_empty() {
        terminal::warn(format_args!("the outbox is full: dropping {}", text::count(dropped.len(), "old notice")));
        dropped.iter().try_for_each(|path| files::remove(path))?;
    }
    for path in kept {
        match document::read(path) {
            Ok(notice) => notice.iter().try_for_each(|notice| channel.send(notice))?,
            Err(error) if error.code == "malformed" => terminal::warn(error),
            Err(error) => return Err(error),
        }
        files::remove(path)?;
    }
    durable::sync(&folder(store)).map(|()| kept.len())
}
