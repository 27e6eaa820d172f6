//! `receipts`.

use std::cmp::Reverse;

use aromba_catalog::Result;
use aromba_catalog::error::Exit;
use aromba_io::terminal;
use serde_json::json;

use super::Context;
use crate::chores::Address;
use crate::receipts::{Id, Journal, Receipt, page};
use crate::store::Store;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify receipts nginx/config-check")]
pub struct Args {
    /// A skill or a chore to list the receipts of, or one receipt's id to show it whole
    #[arg(value_name = "SKILL[/CHORE] | ID", value_parser = wanted)]
    of: Option<Wanted>,
    /// How many to list, newest first
    #[arg(short = 'n', long, default_value_t = 20)]
    limit: usize,
}

#[derive(Clone)]
enum Wanted {
    One(Id),
    Of(Address),
}

fn wanted(text: &str) -> Result<Wanted, String> {
    text.parse().map(Wanted::One).or_else(|_| text.parse().map(Wanted::Of))
}

pub fn run(context: &Context, Args { of, limit }: Args) -> Result<Exit> {
    let store = &context.store;
    let journals = match of {
        None => Journal::all(store, None)?,
        Some(Wanted::Of(address)) => journals_of(store, &address)?,
        Some(Wanted::One(id)) => {
            let receipt = Receipt::find(store, &id)?;
            return context.answer(&receipt, |text| page::whole(text, &receipt));
        }
    };
    let mut receipts: Vec<Receipt> = Vec::new();
    for journal in journals {
        let oldest_shown = receipts.get(limit.saturating_sub(1)).map(|receipt| receipt.started);
        let enough = receipts.len().saturating_add(limit);
        journal.walk(|receipt| {
            let is_shown = receipts.len() < enough && Some(receipt.started) > oldest_shown;
            receipts.extend(is_shown.then_some(receipt));
            is_shown
        })?;
        receipts.sort_by_key(|receipt| Reverse(receipt.started));
        receipts.truncate(limit);
    }
    context.answer(&json!({ "receipts": receipts }), |text| {
        text.table(0, &receipts.iter().map(page::row).collect::<Vec<_>>());
        if receipts.is_empty() {
            terminal::say("There is no receipt yet. `aromba-verify chore list` shows what could run.");
        }
    })
}

/// Receipts outlive their skill, so a name is in error only if it has none.
fn journals_of(store: &Store, address: &Address) -> Result<Vec<Journal>> {
    let mut journals = match &address.member {
        Some(chore) => vec![Journal::of(store, &address.skill, chore)],
        None => Journal::all(store, Some(&address.skill))?,
    };
    journals.retain(Journal::exists);
    if journals.is_empty() {
        address.chores(&store.installed(&address.skill)?.listing)?;
    }
    Ok(journals)
}
