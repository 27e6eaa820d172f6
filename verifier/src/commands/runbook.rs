//! `runbook` and `card`: the knowledge of enabled skills.

use aromba_catalog::Result;
use aromba_catalog::error::Exit;
use aromba_io::terminal::{self, BOLD};
use serde_json::json;

use super::Context;
use crate::runbooks;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify runbook nextjs")]
pub struct Args {
    /// A knowledge skill, for all its pages, or one page of it
    #[arg(value_name = "NAME[/PAGE]")]
    runbook: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let pages = runbooks::read(&context.store, &args.runbook)?;
    context.answer(&json!({ "runbook": args.runbook, "pages": pages }), |page| {
        page.block(0, &runbooks::joined(&pages));
    })
}

/// It holds no page, since an assistant keeps the card in its context all the time.
pub fn card(context: &Context) -> Result<Exit> {
    let records = context.store.all_usable()?;
    let listings = || records.iter().map(|record| &record.listing);
    let runbooks = || listings().filter(|listing| !listing.runbooks.is_empty());
    let tools = || {
        listings()
            .flat_map(|one| one.tools.iter().map(move |tool| (format!("{}/{}", one.name(), tool.name), &tool.schema)))
    };
    let data = json!({
        "runbooks": Vec::from_iter(runbooks().map(|one| json!({ "name": one.name(), "description": one.manifest.description, "pages": one.runbooks }))),
        "tools": Vec::from_iter(tools().map(|(name, schema)| json!({ "name": name, "description": schema.description, "schema": schema }))),
    });
    context.answer(&data, |page| {
        for listing in runbooks() {
            let pages = listing.runbooks.join(", ");
            page.put(BOLD, format_args!("runbook {}", listing.name()))
                .line(format_args!(" ({pages}): {}", listing.manifest.description));
        }
        for (name, schema) in tools() {
            page.put(BOLD, format_args!("tool {name}")).line(format_args!(": {}", schema.description));
        }
        if runbooks().next().is_none() && tools().next().is_none() {
            terminal::say("No enabled skill has a runbook or a tool.");
        }
    })
}
