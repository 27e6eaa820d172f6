//! What needs the owner: alerts, failures and runs that wait. Each is told once when it begins, and once when it clears.

mod catalog;
mod channel;
pub mod outbox;

use std::path::PathBuf;

use aromba_catalog::{Result, is_default};
use aromba_io::files;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::receipts::Id;
use crate::store::Store;
use crate::store::document::{self, Format};
pub use catalog::{catalog_concerns, review_catalog};
pub use channel::{Channel, Event, Notice};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Alert,
    Failure,
    Waiting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concern {
    pub kind: Kind,
    /// `SKILL/CHORE`, or `catalog`.
    pub subject: String,
    pub key: String,
    /// The folder, of a chore with `each`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Option<String>,
    pub text: String,
    pub since: Timestamp,
    /// The run that raised it first.
    pub receipt: Option<Id>,
}

impl Concern {
    pub fn new(kind: Kind, subject: &str, key: &str, text: String) -> Self {
        let (subject, key) = (subject.into(), key.into());
        Self { kind, subject, key, target: None, text, since: Timestamp::now(), receipt: None }
    }

    fn is(&self, other: &Self) -> bool {
        (self.kind, &self.key, &self.target) == (other.kind, &other.key, &other.target)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    format: Format,
    open: Vec<Open>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Open {
    concern: Concern,
    /// False while there was no `notify` to tell.
    told: bool,
}

/// The open concerns of one subject. While there are none, it has no file.
pub struct Board<'a> {
    store: &'a Store,
    path: PathBuf,
}

impl<'a> Board<'a> {
    pub fn of_chore(store: &'a Store, skill: &str, chore: &str) -> Self {
        Self { store, path: store.alerts(skill).join(format!("{chore}.json")) }
    }

    pub fn of_catalog(store: &'a Store) -> Self {
        Self { store, path: store.alerts("catalog.json") }
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    fn read(&self) -> Result<Vec<Open>> {
        Ok(document::read::<Stored>(&self.path)?.unwrap_or_default().open)
    }

    pub fn open(&self) -> Result<Vec<Concern>> {
        Ok(self.read()?.into_iter().map(|open| open.concern).collect())
    }

    /// Opens what is `raised`, and clears the rest of what `was_judged`. Gives the notices, which are in the outbox.
    pub fn update(&self, raised: Vec<Concern>, was_judged: impl Fn(&Concern) -> bool) -> outbox::Posted {
        // A board that no longer reads must not silence the next alert.
        let before = self.read().unwrap_or_default();
        if before.is_empty() && raised.is_empty() {
            return outbox::Posted::default();
        }
        let can_tell = self.store.config().map_or(true, |config| config.notify.is_some());
        let (mut after, mut notices) = (Vec::<Open>::new(), Vec::new());
        for open in &before {
            match raised.iter().find(|again| again.is(&open.concern)) {
                Some(Concern { text, .. }) => {
                    after.push(Open { concern: Concern { text: text.clone(), ..open.concern.clone() }, ..*open });
                }
                None if !was_judged(&open.concern) => after.push(open.clone()),
                None if open.told && can_tell => notices.push(Notice::about(Event::Cleared, &open.concern)),
                None => {}
            }
        }
        let fresh = raised.into_iter().filter(|concern| !before.iter().any(|open| open.concern.is(concern)));
        after.extend(fresh.map(|concern| Open { concern, told: false }));
        for open in after.iter_mut().filter(|open| can_tell && !open.told) {
            notices.push(Notice::about(Event::Began, &open.concern));
            open.told = true;
        }
        // The outbox comes first: after a crash in between, a notice is sent twice and not never.
        outbox::post(self.store, notices).then(|| if after == before { Ok(()) } else { self.write(after) })
    }

    fn write(&self, open: Vec<Open>) -> Result<()> {
        if open.is_empty() { self.forget() } else { document::write(&self.path, &Stored { format: Format, open }) }
    }

    /// For a chore that no longer runs, and so could never clear them. Nobody is told.
    pub fn forget(&self) -> Result<()> {
        files::remove(&self.path)
    }
}
