//! One small file for each chore that the owner has touched.

use std::path::PathBuf;

use aromba_catalog::chore::Chore;
use aromba_catalog::params::{self, Values};
use aromba_catalog::schedule::{Schedule, Timeout};
use aromba_catalog::{Digest, Error, Listing, Result, is_default, text};
use aromba_io::{files, terminal};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::oversight::Probation;
use crate::store::document::{self, Format};
use crate::store::{Locked, Record, Store};

/// What `chore on` and `chore set` decide, and a lock file carries.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choices {
    pub on: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub schedule: Option<Schedule>,
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: Option<Timeout>,
    #[serde(skip_serializing_if = "is_default")]
    pub params: Values,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    format: Format,
    pub choices: Choices,
    /// Since when its timer has had its present schedule.
    pub due_since: Option<Timestamp>,
    pub(super) probation: Option<Probation>,
    /// The code that may run red without approval.
    pub(super) unattended: Option<Digest>,
}

impl Settings {
    pub fn adopt(&mut self, choices: Choices) {
        if (choices.on, choices.schedule) != (self.choices.on, self.choices.schedule) {
            self.due_since = choices.on.then(Timestamp::now);
        }
        self.choices = choices;
    }
}

impl Choices {
    /// Checks the parameters against their types and the chore's grant, and gives them their plain form.
    pub fn checked(mut self, listing: &Listing, chore: &Chore) -> Result<Self> {
        let name = listing.address(chore);
        if let Some(unknown) = self.params.keys().find(|key| !chore.params.contains_key(*key)) {
            let hint = text::did_you_mean(unknown, chore.params.keys().map(String::as_str))
                .unwrap_or_else(|| format!("`aromba-verify chore list {name}` shows its parameters"));
            return Err(Error::new("unknown-param", format!("{name} has no parameter `{unknown}`"), hint));
        }
        let mut given = chore.params.clone();
        given.retain(|key, _| self.params.contains_key(key));
        self.params = params::resolve(&name, &given, &self.params, &listing.grant(chore))?;
        Ok(self)
    }

    pub fn schedule_of(&self, chore: &Chore) -> Option<Schedule> {
        self.schedule.or(chore.schedule)
    }

    /// The chore with the owner's schedule and timeout.
    pub fn applied_to(&self, chore: &Chore) -> Chore {
        Chore { schedule: self.schedule_of(chore), timeout: self.timeout.or(chore.timeout), ..chore.clone() }
    }
}

impl Store {
    fn settings_path(&self, skill: &str, chore: &str) -> PathBuf {
        self.settings(skill).join(format!("{chore}.json"))
    }

    pub fn chore_settings(&self, skill: &str, chore: &str) -> Result<Settings> {
        Ok(document::read(&self.settings_path(skill, chore))?.unwrap_or_default())
    }

    /// Every parameter's value for a run. A chore that runs `after` another has that one's too.
    pub fn param_values(&self, listing: &Listing, chore: &Chore, choices: &Choices) -> Result<Values> {
        let mut values = match chore.after.as_ref().and_then(|leader| listing.chore(leader)) {
            Some(leader) => {
                self.param_values(listing, leader, &self.chore_settings(listing.name(), &leader.name)?.choices)?
            }
            None => Values::new(),
        };
        let set = values.clone().into_iter().chain(choices.params.clone()).collect();
        values.extend(params::resolve(&listing.address(chore), &chore.params, &set, &listing.grant(chore))?);
        Ok(values)
    }

    /// After an update, a chore that is on may need a new parameter, or refuse a value that was set.
    pub fn warn_of_unfit_settings(&self, listing: &Listing) {
        for chore in &listing.chores {
            let settings = self.chore_settings(listing.name(), &chore.name).ok().filter(|settings| settings.choices.on);
            if let Some(Err(error)) = settings.map(|settings| self.param_values(listing, chore, &settings.choices)) {
                terminal::warn(format_args!("{} is on, but cannot run: {error}", listing.address(chore)));
                terminal::hint(error.hint);
            }
        }
    }
}

impl Locked<'_> {
    /// Stores checked choices, and tells whether they are new. [`crate::hooks::skill_changed`] then moves the timers.
    pub fn choose(&self, record: &Record, chore: &Chore, choices: Choices) -> Result<bool> {
        let choices = choices.checked(&record.listing, chore)?;
        self.change_settings(record, chore, |settings| settings.adopt(choices))
    }

    /// Tells whether anything changed.
    pub fn change_settings(&self, record: &Record, chore: &Chore, change: impl FnOnce(&mut Settings)) -> Result<bool> {
        let before = self.chore_settings(record.name(), &chore.name)?;
        let mut after = before.clone();
        change(&mut after);
        after.choices.params.retain(|name, _| chore.params.contains_key(name));
        after.follow(record, chore);
        if after != before {
            document::write(&self.settings_path(record.name(), &chore.name), &after)?;
        }
        Ok(after != before)
    }

    /// After an update: what was set for vanished chores and parameters goes, and changed chores start their probation.
    pub fn align_settings(&self, record: &Record) -> Result<()> {
        for file in files::names_in(&self.settings(record.name()))? {
            match file.strip_suffix(".json").and_then(|name| record.listing.chore(name)) {
                Some(chore) => drop(self.change_settings(record, chore, |_| {})?),
                None => files::remove(&self.settings(record.name()).join(file))?,
            }
        }
        Ok(())
    }
}
