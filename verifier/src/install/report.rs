//! What an install or update did with each skill.

use aromba_catalog::{Digest, Error};
use aromba_io::terminal;
use semver::Version;
use serde::Serialize;

use crate::store::Record;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Installed,
    Updated,
    Repaired,
    Unchanged,
    /// Not installed or updated, for the reason given.
    Left,
}

#[derive(Serialize)]
pub struct Line {
    pub name: String,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<Version>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sha256: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Error>,
}

/// Tells the owner as it grows, and is the `--json` of the command.
#[derive(Default, Serialize)]
pub struct Report {
    pub changed: bool,
    pub skills: Vec<Line>,
}

impl Report {
    pub(super) fn committed(&mut self, record: &Record, before: Option<&Record>) {
        let (outcome, verb, rest) = match before {
            None => (Outcome::Installed, "Installed", record.listing.to_string()),
            Some(before) if (before.sha256, &before.listing) == (record.sha256, &record.listing) => {
                (Outcome::Repaired, "Repaired", record.listing.to_string())
            }
            Some(before) => (Outcome::Updated, "Updated", format!("{} to {}", before.listing, record.version())),
        };
        terminal::done(verb, rest);
        self.changed = true;
        self.add(record, outcome);
    }

    pub fn unchanged(&mut self, record: &Record) {
        self.add(record, Outcome::Unchanged);
    }

    pub fn left(&mut self, name: &str, reason: Error) {
        terminal::warn(format_args!("{name} was left: {reason}"));
        terminal::hint(&reason.hint);
        self.skills.push(Line {
            name: name.into(),
            outcome: Outcome::Left,
            version: None,
            sha256: None,
            reason: Some(reason),
        });
    }

    fn add(&mut self, record: &Record, outcome: Outcome) {
        let (version, sha256) = (Some(record.version().clone()), Some(record.sha256));
        self.skills.push(Line { name: record.name().into(), outcome, version, sha256, reason: None });
    }
}
