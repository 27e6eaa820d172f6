//! `chore list`.

use aromba_catalog::Result;
use aromba_catalog::chore::{Chore, Color};
use aromba_catalog::error::Exit;
use aromba_catalog::params::Values;
use aromba_catalog::redact::redact;
use aromba_catalog::schedule::Timeout;
use aromba_io::terminal::{self, BOLD, DIM, GREEN, PLAIN, Page, Row, YELLOW};
use serde_json::{Value, json};

use crate::chores::{Address, Standing};
use crate::commands::Context;
use crate::receipts::page;
use crate::receipts::{Journal, Receipt};
use crate::store::{Record, Store};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify chore list nginx")]
pub struct Args {
    /// Only these, and with their parameters
    #[arg(value_name = "SKILL[/CHORE]")]
    of: Option<Address>,
}

struct Listed<'a> {
    record: &'a Record,
    /// With the owner's schedule and timeout.
    chore: Chore,
    on: bool,
    standing: Standing,
    /// Those that are set or have a default.
    params: Values,
    last: Option<Receipt>,
}

pub fn run(context: &Context, Args { of }: Args) -> Result<Exit> {
    let store = &context.store;
    let records = of.as_ref().map_or_else(|| store.all_installed(), |of| Ok(vec![store.installed(&of.skill)?]))?;
    let mut all = Vec::new();
    for record in &records {
        let listing = &record.listing;
        for chore in of.as_ref().map_or_else(|| Ok(listing.chores.iter().collect()), |of| of.chores(listing))? {
            all.push(Listed::new(store, record, chore)?);
        }
    }
    context.answer(&json!({ "chores": all.iter().map(Listed::json).collect::<Vec<_>>() }), |page| {
        if all.is_empty() {
            terminal::say("No installed skill has a chore.");
        } else if of.is_none() {
            page.table(0, &all.iter().map(Listed::row).collect::<Vec<_>>());
        } else {
            all.iter().enumerate().for_each(|(at, one)| one.describe(if at > 0 { page.end() } else { page }));
        }
    })
}

impl<'a> Listed<'a> {
    fn new(store: &Store, record: &'a Record, chore: &Chore) -> Result<Self> {
        let settings = store.chore_settings(record.name(), &chore.name)?;
        let value = |name: &String| {
            let items = settings.choices.params.get(name).cloned().or_else(|| chore.params[name].default_items())?;
            Some((name.clone(), items.iter().map(|item| redact(item, &[] as &[&str])).collect()))
        };
        Ok(Self {
            record,
            chore: settings.choices.applied_to(chore),
            on: settings.choices.on,
            standing: settings.standing(record, chore),
            params: chore.params.keys().filter_map(value).collect(),
            last: Journal::of(store, record.name(), &chore.name).newest(Receipt::is_of_a_run)?,
        })
    }

    fn json(&self) -> Value {
        let Self { record, chore, .. } = self;
        let last =
            self.last.as_ref().map(|last| json!({ "id": last.id, "status": last.status, "started": last.started }));
        json!({
            "name": record.listing.address(chore), "skill": record.name(), "chore": chore.name,
            "summary": chore.summary, "color": chore.color, "on": self.on, "enabled": record.enabled,
            "schedule": chore.schedule, "after": chore.after, "timeout": Timeout(chore.time_allowed()),
            "approval": self.standing, "params": self.params, "last": last,
        })
    }

    fn row(&self) -> Row {
        let switch = match (self.on, self.record.enabled) {
            (true, true) => (GREEN, "on"),
            (true, false) => (YELLOW, "disabled"),
            (false, _) => (DIM, "off"),
        };
        let last = self.last.as_ref().map(|last| (page::status_cell(last.status), page::ago(last.started)));
        let (status, when) = last.unwrap_or_default();
        let standing = (self.on && self.chore.color != Color::Green).then(|| self.standing.in_words());
        vec![
            (BOLD, self.record.listing.address(&self.chore)),
            terminal::color_cell(self.chore.color),
            (switch.0, switch.1.into()),
            (PLAIN, self.chore.when_in_words()),
            status,
            (DIM, when),
            (DIM, standing.unwrap_or_default()),
        ]
    }

    fn describe(&self, page: &mut Page) {
        let param = |name: &String| {
            let value = match self.params.get(name) {
                Some(items) if items.concat().is_empty() => (DIM, "none".into()),
                Some(items) => (PLAIN, items.join(", ")),
                None => (YELLOW, "required".into()),
            };
            vec![(PLAIN, name.clone()), value, (DIM, self.chore.params[name].about.clone())]
        };
        page.table(0, &[self.row()]).block(2, &self.chore.summary);
        page.table(4, &self.chore.params.keys().map(param).collect::<Vec<_>>());
    }
}
