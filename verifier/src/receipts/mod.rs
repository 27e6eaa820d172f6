//! What each run leaves behind.

mod id;
mod journal;
pub mod page;

use std::fmt;
use std::time::Duration;

use aromba_catalog::chore::{Chore, Color};
use aromba_catalog::error::Exit;
use aromba_catalog::params::Values;
use aromba_catalog::{Error, Result, is_default};
use aromba_io::terminal;
use jiff::Timestamp;
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::caged::{Alert, Identity, Outcome};
use crate::snapshot::Restored;
use crate::store::document::Format;
use crate::store::{Record, Store};
pub use id::Id;
pub use journal::Journal;

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    /// First, as the journal reads a file's age from it.
    pub id: Id,
    format: Format,
    pub skill: String,
    pub chore: String,
    pub version: Version,
    pub color: Color,
    pub status: Status,
    pub trigger: Trigger,
    pub approved: bool,
    pub started: Timestamp,
    pub duration_ms: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub params: Values,
    /// Of a chore with `each`, the sum over its folders.
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<TargetRun>,
    /// Why it failed, or what it waits for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undo: Option<Undoable>,
    /// On the receipt of an `undo`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undid: Option<Undid>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Alert,
    Failed,
    Waiting,
    /// Written before a red run. It stands only while that goes on, or if it was killed.
    Unfinished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Trigger {
    Hand,
    Schedule,
    After,
    Undo,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TargetRun {
    pub path: String,
    pub status: Status,
    pub exit_code: Option<i32>,
    pub identity: Identity,
    pub alerts: Vec<Alert>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Undoable {
    /// What was copied.
    pub paths: Vec<String>,
    /// How many files, links and folders the run changed, once that is known.
    pub changed: Option<usize>,
    pub until: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Undid {
    pub receipt: Id,
    #[serde(flatten)]
    pub files: Restored,
    /// The root commands of that run.
    pub not_taken_back: Vec<String>,
    pub restarted: Vec<String>,
}

impl Receipt {
    pub fn of_chore(record: &Record, chore: &Chore, trigger: Trigger) -> Self {
        Self::new(record.name(), &chore.name, record.version(), chore.color, trigger)
    }

    pub fn of_undo(run: &Self) -> Self {
        Self { approved: true, ..Self::new(&run.skill, &run.chore, &run.version, run.color, Trigger::Undo) }
    }

    fn new(skill: &str, chore: &str, version: &Version, color: Color, trigger: Trigger) -> Self {
        let started = Timestamp::now();
        Self {
            id: Id::new(started),
            format: Format,
            skill: skill.into(),
            chore: chore.into(),
            version: version.clone(),
            color,
            status: Status::Unfinished,
            trigger,
            approved: false,
            started,
            duration_ms: 0,
            params: Values::new(),
            outcome: Outcome::default(),
            targets: Vec::new(),
            error: None,
            undo: None,
            undid: None,
        }
    }

    /// Looks through the journals, no further back than the time in the id.
    pub fn find(store: &Store, id: &Id) -> Result<Self> {
        for journal in Journal::all(store, None)? {
            let reached = journal.newest(|receipt| receipt.id == *id || receipt.id.is_from_before(id))?;
            if let Some(receipt) = reached.filter(|receipt| receipt.id == *id) {
                return Ok(receipt);
            }
        }
        crate::snapshot::receipt_of(store, id)?.ok_or_else(|| {
            Error::new("unknown-receipt", format!("there is no receipt {id}"), "`aromba-verify receipts` lists them")
        })
    }

    pub fn address(&self) -> String {
        format!("{}/{}", self.skill, self.chore)
    }

    /// Adds it to its chore's journal, whose lock the caller holds. A full disk spoils no run, so that only warns.
    pub fn store(&mut self, store: &Store) {
        self.stop_clock();
        if let Err(error) = Journal::of(store, &self.skill, &self.chore).append(self) {
            terminal::warn(error.about("the receipt was not stored"));
        }
    }

    pub fn is_of_a_run(&self) -> bool {
        self.trigger != Trigger::Undo
    }

    /// Whether the chore was tried, with whatever result.
    pub fn is_finished_run(&self) -> bool {
        self.is_of_a_run() && self.status <= Status::Failed
    }

    /// An error that needs consent makes a run wait, and any other fails it.
    pub fn stop(&mut self, error: Error) {
        self.status = if error.exit == Exit::NeedsConsent { Status::Waiting } else { Status::Failed };
        self.error.get_or_insert(error);
    }

    pub fn stop_clock(&mut self) {
        self.duration_ms = age(self.started).as_millis() as u64;
    }

    pub fn exit(&self) -> Exit {
        match self.status {
            Status::Ok => Exit::Done,
            Status::Alert => Exit::Alerted,
            Status::Waiting => Exit::NeedsConsent,
            Status::Failed | Status::Unfinished => Exit::Failed,
        }
    }
}

impl Status {
    pub fn of(outcome: &Outcome) -> Self {
        match outcome.alerts[..] {
            _ if !outcome.succeeded() => Self::Failed,
            [] => Self::Ok,
            _ => Self::Alert,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Nothing, for a time that is still to come.
pub fn age(time: Timestamp) -> Duration {
    Timestamp::now().duration_since(time).try_into().unwrap_or_default()
}
