//! The tools that every server has. They read the store, and change nothing in it.

use aromba_catalog::limits::MCP_SEARCH_RESULTS;
use aromba_catalog::tool::Tool;
use aromba_catalog::trust::Release;
use aromba_catalog::{Error, Listing, Result, text};
use serde_json::{Value, json};

use crate::store::Store;
use crate::{browse, runbooks};

const RUNBOOK: &str = "runbook";
const SEARCH: &str = "skill_search";
const PROPOSE: &str = "skill_propose";

/// The `runbook` tool's description names the runbooks of these skills, and carries none of their text.
pub fn tools(usable: &[&Listing]) -> [Tool; 3] {
    let card = usable.iter().filter(|listing| !listing.runbooks.is_empty()).map(|listing| {
        format!(
            "\n- {} ({}): {}",
            listing.name(),
            text::count(listing.runbooks.len(), "page"),
            listing.manifest.description
        )
    });
    let card = Some(String::from_iter(card)).filter(|card| !card.is_empty()).unwrap_or(" none.".into());
    let proposal = "Shows what a skill would be allowed to do, and the command with which the owner installs it. It \
                    installs nothing.";
    [
        tool(
            RUNBOOK,
            &format!("Reads a runbook. This server has:{card}"),
            "name",
            "NAME for all its pages, or NAME/PAGE",
        ),
        tool(
            SEARCH,
            "Finds skills in this server's catalog.",
            "words",
            "Words that must all appear; empty for any skill",
        ),
        tool(PROPOSE, proposal, "name", "The skill's name"),
    ]
}

/// A tool of one required string.
fn tool(name: &str, description: &str, argument: &str, about: &str) -> Tool {
    let properties = json!({ argument: { "type": "string", "description": about } });
    let schema =
        json!({ "description": description, "type": "object", "properties": properties, "required": [argument] });
    Tool { name: name.into(), schema: serde_json::from_value(schema).expect("it is a tool's schema") }
}

pub fn has(name: &str) -> bool {
    [RUNBOOK, SEARCH, PROPOSE].contains(&name)
}

pub fn call(store: &Store, name: &str, arguments: &Value) -> Result<String> {
    let unknown = || Error::new("unknown-tool", format!("there is no tool `{name}`"), "list the tools again");
    let tool = tools(&[]).into_iter().find(|tool| tool.name == name).ok_or_else(unknown)?;
    let (_, argument) = tool.variables(arguments)?.pop().unwrap_or_default();
    match name {
        RUNBOOK => Ok(runbooks::joined(&runbooks::read(store, &argument)?)),
        SEARCH => find(store, argument),
        _ => propose(store, &argument),
    }
}

fn find(store: &Store, words: String) -> Result<String> {
    let found = browse::find(&browse::stored_index(store)?, &[words]);
    let line = |release: &Release| {
        let (listing, manifest) = (&release.listing, &release.listing.manifest);
        let mark = if store.is_installed(listing.name()) { ", installed" } else { "" };
        format!("\n- {} ({}{mark}): {}", manifest.name, manifest.kind, text::one_line(&manifest.description))
    };
    let more = if found.len() > MCP_SEARCH_RESULTS { " These are the first; more words narrow them." } else { "" };
    let lines = String::from_iter(found.iter().take(MCP_SEARCH_RESULTS).map(line));
    Ok(format!("Found {}.{more}{lines}", text::count(found.len(), "skill")))
}

/// The command has no `--yes` or `--accept`: the owner is to see the offer itself, not the model's account of it.
fn propose(store: &Store, name: &str) -> Result<String> {
    let index = browse::stored_index(store)?;
    let release = index.get(name)?;
    index.require_available(&release)?;
    let (offer, _) = browse::describe(store, &index, &release)?;
    let (name, offer) = (release.listing.name(), offer.as_object().into_iter().flatten());
    let offer = Value::from_iter(offer.filter(|(key, _)| *key != "package").map(|(key, value)| (key, value.clone())));
    Ok(format!(
        "Nothing was installed. If the owner wants it, they run `aromba-verify install {name}`. Its offer:\n{offer}"
    ))
}
