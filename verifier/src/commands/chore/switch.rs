//! `chore on` and `chore off`.

use std::path::PathBuf;

use aromba_catalog::chore::{Chore, Color};
use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result};
use aromba_io::terminal;
use serde_json::json;

use crate::alerts::Board;
use crate::chores::switching::{Switched, report, switch};
use crate::chores::{Address, Standing};
use crate::commands::Context;
use crate::consent::pin;
use crate::store::{Locked, Record};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify chore on nginx/config-check")]
pub struct OnArgs {
    /// A chore, or a skill for every chore that it has
    #[arg(value_name = "SKILL[/CHORE]", required = true)]
    chores: Vec<Address>,
    /// Let a red chore that has passed its probation run without approval, until its code changes. Takes the PIN
    #[arg(long)]
    unattended: bool,
    /// Take the PIN from this file
    #[arg(long, value_name = "FILE", requires = "unattended")]
    pin_file: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify chore off nginx/config-check")]
pub struct OffArgs {
    /// A chore, or a skill for every chore that it has
    #[arg(value_name = "SKILL[/CHORE]", required = true)]
    chores: Vec<Address>,
}

pub fn on(context: &Context, args: OnArgs) -> Result<Exit> {
    let store = context.store.lock()?;
    let records = records_of(&store, &args.chores)?;
    let mut chosen = Vec::new();
    for (address, record) in args.chores.iter().zip(&records) {
        store.require_usable(record)?;
        chosen.extend(ready(&store, address, record)?.into_iter().map(|chore| (record, chore)));
    }
    let mut tickets = Vec::new();
    if args.unattended {
        let red: Vec<_> = chosen.iter().filter(|(_, chore)| chore.color == Color::Red).collect();
        if red.is_empty() {
            let hint = "leave it out: a yellow chore runs unattended after its probation, and a green one at once";
            return Err(Error::new("not-red", "--unattended is for red chores", hint));
        }
        red.iter().try_for_each(|(record, chore)| require_past_probation(&store, record, chore))?;
        for (record, chore) in red {
            let purpose = format!("let {} run unattended", record.listing.address(chore));
            tickets.push((record, chore, pin::check(&store, args.pin_file.as_deref(), &purpose)?));
        }
    }

    let mut switched = switch(&store, &chosen, true)?;
    for (record, chore, ticket) in tickets {
        let is_new = store.change_settings(record, chore, |settings| settings.allow_unattended(record, ticket))?;
        let name = record.listing.address(chore);
        switched.iter_mut().filter(|one| one.name == name).for_each(|one| one.changed |= is_new);
    }
    report(&store, &chosen, &switched)?;
    answer(context, &switched)
}

pub fn off(context: &Context, args: OffArgs) -> Result<Exit> {
    let store = context.store.lock()?;
    let records = records_of(&store, &args.chores)?;
    let mut chosen = Vec::new();
    for (address, record) in args.chores.iter().zip(&records) {
        chosen.extend(address.chores(&record.listing)?.into_iter().map(|chore| (record, chore)));
    }
    let switched = switch(&store, &chosen, false)?;
    for ((record, chore), Switched { name, changed, .. }) in chosen.iter().zip(&switched) {
        Board::of_chore(&store, record.name(), &chore.name).forget()?;
        if *changed { terminal::done("Turned off", name) } else { terminal::say(format_args!("{name} is already off")) }
    }
    answer(context, &switched)
}

fn records_of(store: &Locked, addresses: &[Address]) -> Result<Vec<Record>> {
    addresses.iter().map(|address| store.installed(&address.skill)).collect()
}

/// The chores that have all their parameters. Of a bare skill, the others are named and left off.
fn ready<'a>(store: &Locked, address: &Address, record: &'a Record) -> Result<Vec<&'a Chore>> {
    let (mut ready, mut lacks) = (Vec::new(), Vec::new());
    for chore in address.chores(&record.listing)? {
        let choices = store.chore_settings(record.name(), &chore.name)?.choices;
        match store.param_values(&record.listing, chore, &choices) {
            Ok(_) => ready.push(chore),
            Err(error) => lacks.push((chore, error)),
        }
    }
    if ready.is_empty() {
        return Err(lacks.remove(0).1);
    }
    for (chore, error) in lacks {
        terminal::warn(format_args!("{} stays as it is: {error}; {}", record.listing.address(chore), error.hint));
    }
    Ok(ready)
}

fn require_past_probation(store: &Locked, record: &Record, chore: &Chore) -> Result<()> {
    let standing @ Standing::Probation { .. } =
        store.chore_settings(record.name(), &chore.name)?.standing(record, chore)
    else {
        return Ok(());
    };
    let message = format!("{} is {}", record.listing.address(chore), standing.in_words());
    Err(Error::new("on-probation", message, "turn it on and approve its runs for seven days, then ask again"))
}

fn answer(context: &Context, switched: &[Switched]) -> Result<Exit> {
    context.answer(&json!({ "chores": switched }), |page| {
        switched.iter().filter_map(|one| one.cron.as_ref()).for_each(|line| _ = page.line(line));
    })
}
