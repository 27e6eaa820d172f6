//! `status`: all that needs the owner, on one screen.

use std::time::Duration;

use aromba_catalog::chore::Chore;
use aromba_catalog::error::Exit;
use aromba_catalog::{Result, text};
use aromba_io::terminal::{self, BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, Row, Style, YELLOW};
use jiff::Timestamp;
use semver::Version;
use serde::Serialize;

use super::Context;
use crate::alerts::{self, Board, Concern, Kind, outbox};
use crate::receipts::{self, Journal, Receipt, page};
use crate::runs::locks::RunLocks;
use crate::store::{Record, Store};
use crate::timers;

/// How late a timer may be, besides a quarter of its period.
const GRACE: Duration = Duration::from_mins(5);

#[derive(Default, Serialize)]
struct Status {
    alerts: Vec<Concern>,
    waiting: Vec<Concern>,
    failures: Vec<Concern>,
    overdue: Vec<Overdue>,
    updates: Vec<Update>,
    undelivered: usize,
    notify: bool,
    chores_on: usize,
    last_run: Option<Timestamp>,
}

#[derive(Serialize)]
struct Overdue {
    subject: String,
    schedule: String,
    /// Its last run, or when it was turned on.
    since: Timestamp,
}

#[derive(Serialize)]
struct Update {
    name: String,
    installed: Version,
    available: Version,
}

pub fn run(context: &Context) -> Result<Exit> {
    let store = &context.store;
    let (head, records) = (store.head()?, store.all_installed()?);
    let mut status = Status {
        alerts: alerts::catalog_concerns(store)?,
        updates: updates(store, &records).inspect_err(|error| terminal::warn(error)).unwrap_or_default(),
        undelivered: outbox::waiting(store)?.len(),
        notify: store.config()?.notify.is_some(),
        ..Status::default()
    };
    for record in records.iter().filter(|record| head.require_usable(record).is_ok()) {
        record.listing.chores.iter().try_for_each(|chore| status.add_chore(store, record, chore))?;
    }
    context.answer(&status, |page| status.render(page, store))
}

fn updates(store: &Store, records: &[Record]) -> Result<Vec<Update>> {
    let index = store.index()?;
    let update = |record: &Record| {
        let (entry, installed) = (index.find(record.name()).ok()??.into_entry(), record.version().clone());
        let available = entry.listing.manifest.version.clone();
        let is_newer = available > installed && index.require_available(&entry).is_ok();
        is_newer.then(|| Update { name: record.name().into(), installed, available })
    };
    Ok(records.iter().filter_map(update).collect())
}

impl Status {
    fn add_chore(&mut self, store: &Store, record: &Record, chore: &Chore) -> Result<()> {
        let subject = record.listing.address(chore);
        for concern in Board::of_chore(store, record.name(), &chore.name).open()? {
            match concern.kind {
                Kind::Alert => self.alerts.push(concern),
                Kind::Failure => self.failures.push(concern),
                Kind::Waiting => self.waiting.push(concern),
            }
        }
        let settings = store.chore_settings(record.name(), &chore.name)?;
        let last = Journal::of(store, record.name(), &chore.name).newest(|_| true)?;
        let last_run = last.as_ref().map(|last| last.started);
        self.chores_on += usize::from(settings.choices.on);
        self.last_run = self.last_run.max(last_run);

        let is_idle = || !RunLocks::is_running(store, &subject);
        if let Some(Receipt { id, started, undo, status: receipts::Status::Unfinished, .. }) =
            last.filter(|_| is_idle())
        {
            let way_back = undo.map(|_| format!("; `aromba-verify undo {id}` takes back what it did"));
            let text = format!("it was killed before it ended{}", way_back.unwrap_or_default());
            let concern = Concern::new(Kind::Failure, &subject, "killed", text);
            self.failures.push(Concern { since: started, receipt: Some(id), ..concern });
        }
        let schedule = settings.choices.schedule_of(chore).filter(|_| settings.choices.on);
        if let Some((schedule, since)) = schedule.zip(last_run.max(settings.due_since))
            && receipts::age(since) > schedule.period() * 5 / 4 + GRACE
            && is_idle()
        {
            self.overdue.push(Overdue { subject, schedule: schedule.in_words(), since });
        }
        Ok(())
    }

    fn render(&self, page: &mut Page, store: &Store) {
        concerns(page, RED, "Alerts", &self.alerts);
        concerns(page, RED, "Failures", &self.failures);
        concerns(page, YELLOW, "Waiting for approval", &self.waiting);
        let overdue = |one: &Overdue| {
            let text = format!("should run {}, and has not since {}", one.schedule, page::ago(one.since));
            vec![(BOLD, one.subject.clone()), (PLAIN, text)]
        };
        let look_at = if timers::uses_systemd(store) { "systemctl list-timers 'aromba-*'" } else { "crontab -l" };
        section(page, YELLOW, "Overdue", self.overdue.iter().map(overdue).collect(), look_at);
        let update =
            |one: &Update| vec![(BOLD, one.name.clone()), (PLAIN, format!("{} -> {}", one.installed, one.available))];
        section(page, CYAN, "Updates", self.updates.iter().map(update).collect(), "aromba-verify update");

        let needs_owner = self.alerts.len() + self.failures.len() + self.waiting.len() + self.overdue.len() > 0;
        if self.chores_on == 0 {
            page.line("No chore is on, so nothing is watched. `aromba-verify chore list` shows them.");
        } else {
            page.put(GREEN, if needs_owner || self.last_run.is_none() { "" } else { "All is well. " });
            let last =
                self.last_run.map_or("none has run yet".into(), |last| format!("the last ran {}", page::ago(last)));
            page.line(format_args!("{} on; {last}.", text::count(self.chores_on, "chore")));
        }
        if self.undelivered > 0 {
            page.put(YELLOW, format_args!("{} undelivered.", text::count(self.undelivered, "notification")));
            page.line(" `aromba-verify notify retry` says why.");
        } else if !self.notify && self.chores_on > 0 {
            page.put(DIM, "`notify` is not set, so alerts show only here.").end();
        }
    }
}

fn concerns(page: &mut Page, style: Style, title: &str, all: &[Concern]) {
    if all.is_empty() {
        return;
    }
    page.put(style, title).end();
    for concern in all {
        page.put(PLAIN, "  ").put(BOLD, &concern.subject);
        concern.target.iter().for_each(|target| _ = page.put(PLAIN, format_args!(" in {target}")));
        page.put(DIM, format_args!("  began {}", page::ago(concern.since))).end().block(4, &concern.text);
    }
    page.end();
}

fn section(page: &mut Page, style: Style, title: &str, rows: Vec<Row>, command: &str) {
    if !rows.is_empty() {
        page.put(style, title).put(DIM, format_args!("  {command}")).end().table(2, &rows).end();
    }
}
