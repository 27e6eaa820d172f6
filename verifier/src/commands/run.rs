//! `run`.

use std::path::PathBuf;

use aromba_catalog::chore::Chore;
use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result};
use aromba_io::terminal;
use serde::Serialize;

use super::Context;
use crate::chores::Address;
use crate::receipts::{Receipt, Trigger, page};
use crate::runs::locks::RunLocks;
use crate::runs::{self, Ended, Run};
use crate::store::{Loaded, Store};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify run nginx/config-check --once")]
pub struct Args {
    #[arg(value_name = "SKILL/CHORE")]
    chore: Address,
    /// Run a chore that is off, and leave it off
    #[arg(long)]
    once: bool,
    /// Approve this run of a yellow or red chore
    #[arg(long, visible_alias = "yes", short_alias = 'y', overrides_with = "approve")]
    approve: bool,
    /// Take the PIN from this file, should the run be too large to undo
    #[arg(long, value_name = "FILE")]
    pin_file: Option<PathBuf>,
    /// For timers and cron: print nothing, skip a chore that is off or still running, and report through `notify`
    #[arg(long, conflicts_with_all = ["once", "approve", "pin_file"])]
    scheduled: bool,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    receipt: &'a Receipt,
    /// The receipts of the chores that ran after it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    after: Vec<&'a Receipt>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    if args.scheduled {
        return scheduled(&context.store, &args);
    }
    let store = &context.store;
    let skill = store.load(&args.chore.skill)?;
    let chore = args.chore.chore(skill.listing())?;
    let all = with_followers(store, &skill, chore, &args, Trigger::Hand)?;

    let receipts = || all.iter().map(|ended| &ended.receipt);
    let answer = Answer { receipt: &all[0].receipt, after: receipts().skip(1).collect() };
    context.answer(&answer, |text| {
        page::whole(text, answer.receipt);
        answer.after.iter().for_each(|receipt| page::whole(text.end(), receipt));
    })?;
    let exit = answer.receipt.exit();
    all.into_iter().for_each(|ended| _ = ended.posted.deliver(store));
    Ok(exit)
}

/// Nobody is looking, so all that goes wrong with the chore is a receipt and a notice, and no failure of the unit.
fn scheduled(store: &Store, args: &Args) -> Result<Exit> {
    let name = &args.chore;
    let record = store.installed(&name.skill)?;
    let chore = name.chore(&record.listing)?;
    let is_due = record.enabled && store.chore_settings(&name.skill, &chore.name)?.choices.on;
    if !is_due || RunLocks::is_running(store, &name.to_string()) {
        return Ok(Exit::Done);
    }
    let ran = store
        .load(&name.skill)
        .and_then(|skill| with_followers(store, &skill, name.chore(skill.listing())?, args, Trigger::Schedule));
    let all = match ran {
        // The owner was told of that once, for the whole skill.
        Err(error) if error.code == "revoked" => Vec::new(),
        Err(error) => {
            let _locks = RunLocks::wait(store, &name.to_string(), &[])?;
            let mut receipt = Receipt::of_chore(&record, chore, Trigger::Schedule);
            receipt.stop(error);
            vec![runs::conclude(store, receipt)]
        }
        Ok(all) => all,
    };
    all.into_iter().for_each(|ended| _ = ended.posted.deliver(store));
    Ok(Exit::Done)
}

/// Runs the chore, then those that are on and come `after` it. An approval is good for the first alone.
fn with_followers(store: &Store, skill: &Loaded, chore: &Chore, args: &Args, trigger: Trigger) -> Result<Vec<Ended>> {
    let settings = store.chore_settings(skill.record.name(), &chore.name)?;
    let is_first = trigger != Trigger::After;
    match trigger {
        _ if settings.choices.on => {}
        Trigger::Hand if args.once => {}
        Trigger::Hand => return Err(is_off(&args.chore)),
        _ => return Ok(Vec::new()),
    }
    let (approve, pin_file) = (is_first && args.approve, args.pin_file.as_deref().filter(|_| is_first));
    let may_ask = !args.scheduled && terminal::is_attended();
    let mut all = vec![Run { store, skill, chore, settings, trigger, approve, pin_file, may_ask }.go()?];
    if all[0].receipt.is_finished_run() {
        for follower in skill.listing().chores.iter().filter(|other| other.after.as_ref() == Some(&chore.name)) {
            match with_followers(store, skill, follower, args, Trigger::After) {
                Ok(more) => all.extend(more),
                Err(error) => terminal::warn(error.about(skill.listing().address(follower))),
            }
        }
    }
    Ok(all)
}

fn is_off(name: &Address) -> Error {
    let hint = format!("add --once to run it anyway, or turn it on with `aromba-verify chore on {name}`");
    Error::new("chore-off", format!("{name} is off"), hint)
}
