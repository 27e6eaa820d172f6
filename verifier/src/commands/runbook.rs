//! `runbook` and `card`: the knowledge of enabled skills.

use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result, text};
use aromba_io::terminal::{self, BOLD};
use serde::Serialize;
use serde_json::json;

use super::Context;
use crate::store::{Record, Store};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify runbook nextjs")]
pub struct Args {
    /// A knowledge skill, for all its pages, or one page of it
    #[arg(value_name = "NAME[/PAGE]")]
    runbook: String,
}

#[derive(Serialize)]
pub struct RunbookPage {
    pub name: String,
    pub text: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let pages = read(&context.store, &args.runbook)?;
    context.answer(&json!({ "runbook": args.runbook, "pages": pages }), |page| {
        page.block(0, &joined(&pages));
    })
}

pub fn joined(pages: &[RunbookPage]) -> String {
    pages.iter().map(|one| one.text.trim_end()).collect::<Vec<_>>().join("\n\n")
}

/// The pages of `NAME` or `NAME/PAGE`, checked against the record.
pub fn read(store: &Store, runbook: &str) -> Result<Vec<RunbookPage>> {
    let (name, wanted) = runbook.split_once('/').map_or((runbook, None), |(name, page)| (name, Some(page)));
    let loaded = store.load(name)?;
    let all = &loaded.listing().runbooks;
    let chosen =
        all.iter().filter(|page| wanted.is_none_or(|wanted| wanted.strip_suffix(".md").unwrap_or(wanted) == *page));
    let read = |page: &String| {
        let bytes = loaded.files.get(&format!("knowledge/{page}.md"))?;
        Some(RunbookPage { name: page.clone(), text: String::from_utf8_lossy(bytes).into() })
    };
    let pages: Vec<RunbookPage> = chosen.filter_map(read).collect();
    if pages.is_empty() {
        let hint = if all.is_empty() {
            "`aromba-verify card` names the runbooks".into()
        } else {
            format!("its pages are {}", text::list(all))
        };
        return Err(Error::new("unknown-runbook", format!("there is no runbook `{runbook}`"), hint));
    }
    Ok(pages)
}

/// The skills that an assistant may use: enabled, and not revoked.
pub fn usable(store: &Store) -> Result<Vec<Record>> {
    let head = store.head()?;
    Ok(store.all_installed()?.into_iter().filter(|record| head.require_usable(record).is_ok()).collect())
}

/// Names only: a page in the card would be paid for in every turn.
pub fn card(context: &Context) -> Result<Exit> {
    let records = usable(&context.store)?;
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
