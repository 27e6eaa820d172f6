//! Turns chores on and off, and has their timers follow.

use aromba_catalog::chore::{Chore, Color};
use aromba_catalog::name::SYSTEM;
use aromba_catalog::{Result, text};
use aromba_io::terminal;
use serde::Serialize;

use super::Choices;
use crate::store::{Locked, Record};
use crate::{hooks, timers};

#[derive(Serialize)]
pub struct Switched {
    pub name: String,
    on: bool,
    pub changed: bool,
    /// The line for `crontab -e`, where there is no timer.
    pub cron: Option<String>,
}

pub fn switch(store: &Locked, chosen: &[(&Record, &Chore)], on: bool) -> Result<Vec<Switched>> {
    let mut switched = Vec::new();
    for (record, chore) in chosen {
        let choices = Choices { on, ..store.chore_settings(record.name(), &chore.name)?.choices };
        let schedule = choices.schedule_of(chore).filter(|_| on);
        let cron = timers::cron_line_of(store, record.name(), &chore.name, schedule)?;
        let changed = store.change_settings(record, chore, |settings| settings.adopt(choices))?;
        switched.push(Switched { name: record.listing.address(chore), on, changed, cron });
    }
    let mut skills: Vec<&str> = chosen.iter().map(|(record, _)| record.name()).collect();
    skills.dedup();
    skills.into_iter().try_for_each(|skill| hooks::skill_changed(store, skill))?;
    Ok(switched)
}

/// Tells the owner of chores that were turned on.
pub fn report(store: &Locked, chosen: &[(&Record, &Chore)], switched: &[Switched]) -> Result<()> {
    for ((record, chore), Switched { name, changed, .. }) in chosen.iter().zip(switched) {
        let settings = store.chore_settings(record.name(), &chore.name)?;
        let mut how = settings.choices.applied_to(chore).when_in_words();
        if chore.color != Color::Green {
            how += &format!("; {}, {}", chore.color, settings.standing(record, chore).in_words());
        }
        terminal::done(if *changed { "Turned on" } else { "Still on" }, format_args!("{name} ({how})"));
    }
    if store.config()?.notify.is_none() {
        terminal::warn("`notify` is not set, so nobody will hear of an alert; see `aromba-verify config --help`");
    }
    if switched.iter().any(|one| one.cron.is_some()) {
        terminal::hint("no systemd timer is written here; add the cron lines with `crontab -e`");
    }
    Ok(())
}

/// For `init`: offers those chores of `system` that only look.
pub fn offer_watchers(store: &Locked, yes: bool) -> Result<()> {
    let Some(record) = store.record(SYSTEM)? else { return Ok(()) };
    let only_looks = |chore: &&Chore| {
        let needs_no_value = chore.params.values().all(|param| param.default.is_some());
        let is_harmless = chore.color == Color::Green && record.listing.grant(chore).paths_write.is_empty();
        is_harmless && needs_no_value && chore.schedule.is_some()
    };
    let watchers: Vec<_> = record.listing.chores.iter().filter(only_looks).map(|chore| (&record, chore)).collect();
    let names = text::list(watchers.iter().map(|(_, chore)| &chore.name));
    if watchers.is_empty() {
        Ok(())
    } else if yes || terminal::confirm(format_args!("Turn on the watchers ({names})?")) {
        let switched = switch(store, &watchers, true)?;
        switched.iter().filter_map(|one| one.cron.as_ref()).for_each(terminal::say);
        report(store, &watchers, &switched)
    } else {
        terminal::hint("its chores are off; `aromba-verify chore list` shows them");
        Ok(())
    }
}
