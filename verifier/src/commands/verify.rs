//! `verify`: every installed file against its record, offline.

use aromba_catalog::error::Exit;
use aromba_catalog::{Result, text};
use aromba_io::terminal::{self, BOLD, GREEN, PLAIN, Page, RED};
use serde_json::json;

use super::Context;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify verify nginx")]
pub struct Args {
    /// Left out, every installed skill
    name: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let store = context.store.lock()?;
    let records = match &args.name {
        Some(name) => vec![store.installed(name)?],
        None => store.all_installed()?,
    };
    let (mut page, mut skills, mut first_fault) = (Page::default(), Vec::new(), None);
    for record in &records {
        let found = store.differences(record)?;
        page.put(BOLD, &record.listing).put(PLAIN, ": ");
        match found.first() {
            None => page.put(GREEN, "ok").line(format_args!(", {}", text::count(record.files.len(), "file"))),
            Some(_) => page.put(RED, "differs from its record").end(),
        };
        for difference in &found {
            page.line(format_args!("  {difference}"));
        }
        first_fault = first_fault.or_else(|| Some(found.first()?.clone().into_error(record.name())));
        skills.push(
            json!({ "name": record.name(), "version": record.version(), "ok": found.is_empty(), "differences": found }),
        );
    }
    if records.is_empty() {
        terminal::say("No skill is installed.");
    }

    let mut data = json!({ "ok": first_fault.is_none(), "skills": skills });
    first_fault.iter().for_each(|error| data["error"] = json!(error));
    context.answer(&data, |blank| *blank = page)?;
    match first_fault {
        Some(_) if context.json => Ok(Exit::Failed),
        Some(error) => Err(error),
        None => Ok(Exit::Done),
    }
}
