//! Colors: whether a run waits for the owner.
//!
//! Trust is stored with a digest of what it was given to, so it lapses by itself when that changes.

use aromba_catalog::chore::{Chore, Color};
use aromba_catalog::{Digest, limits, manifest};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Settings;
use crate::consent::pin::Ticket;
use crate::store::{Record, document};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Probation {
    /// Of the chore's color and permissions.
    powers: Digest,
    since: Timestamp,
    /// Whether an approved run has succeeded.
    proven: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "standing", rename_all = "kebab-case")]
pub enum Standing {
    Unattended,
    /// `until` is absent before the probation starts, and once its days have passed.
    Probation {
        until: Option<Timestamp>,
        proven: bool,
    },
    /// Red, and past its probation.
    Attended,
}

impl Standing {
    pub fn in_words(self) -> String {
        match self {
            Self::Unattended => "runs without approval".into(),
            Self::Attended => "each run needs approval".into(),
            Self::Probation { until: Some(until), proven } => {
                let and = if proven { "" } else { " and one good run" };
                format!("on probation until {}{and}", until.strftime("%F"))
            }
            Self::Probation { until: None, .. } => "on probation".into(),
        }
    }
}

impl Settings {
    pub fn standing(&self, record: &Record, chore: &Chore) -> Standing {
        if chore.color == Color::Green {
            return Standing::Unattended;
        }
        let Some(probation) = self.probation.as_ref().filter(|probation| probation.powers == powers(record, chore))
        else {
            return Standing::Probation { until: None, proven: false };
        };
        let until = probation.since.checked_add(limits::PROBATION).ok().filter(|until| *until > Timestamp::now());
        if until.is_some() || !probation.proven {
            Standing::Probation { until, proven: probation.proven }
        } else if chore.color == Color::Yellow || self.unattended == Some(code(record)) {
            Standing::Unattended
        } else {
            Standing::Attended
        }
    }

    /// The probation starts when the chore is turned on, or else with its first good run.
    pub fn note_approved_success(&mut self, record: &Record, chore: &Chore) {
        self.follow(record, chore);
        self.probation.get_or_insert_with(|| Probation::starting(record, chore)).proven = true;
    }

    pub fn allow_unattended(&mut self, record: &Record, _: Ticket) {
        self.unattended = Some(code(record));
    }

    /// Forgets trust that has lapsed, so that going back to an old version does not bring it back.
    pub(super) fn follow(&mut self, record: &Record, chore: &Chore) {
        if self.probation.take_if(|probation| probation.powers != powers(record, chore)).is_some() {
            self.unattended = None;
        }
        self.unattended.take_if(|allowed| !self.choices.on || *allowed != code(record));
        if self.choices.on && chore.color != Color::Green {
            self.probation.get_or_insert_with(|| Probation::starting(record, chore));
        }
    }
}

impl Probation {
    fn starting(record: &Record, chore: &Chore) -> Self {
        Self { powers: powers(record, chore), since: Timestamp::now(), proven: false }
    }
}

fn powers(record: &Record, chore: &Chore) -> Digest {
    Digest::of(&document::line(&(chore.color, record.listing.grant(chore), &chore.each)))
}

/// Of all the skill's scripts, since a chore can call any of them.
fn code(record: &Record) -> Digest {
    let scripts = record.files.iter().filter(|(path, _)| ![manifest::FILE, "README.md"].contains(&path.as_str()));
    Digest::of(&document::line(&scripts.collect::<Vec<_>>()))
}
