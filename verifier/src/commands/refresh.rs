//! `refresh`.

use aromba_catalog::error::Exit;
use aromba_catalog::{Result, text};
use aromba_io::terminal;
use serde_json::json;

use super::Context;
use crate::{hooks, install};

pub fn run(context: &Context) -> Result<Exit> {
    let store = context.store.lock()?;
    hooks::daily(&store).unwrap_or_else(terminal::warn);
    let (index, changed) = install::refresh(&store, &mut *store.config()?.source())?;
    let skills = text::count(index.skill_count(), "skill");
    terminal::done(
        if changed { "Refreshed" } else { "Checked" },
        format_args!("the catalog: {skills}, good until {:.0}", index.expires()),
    );

    let head = store.head()?;
    let mut revoked = Vec::new();
    for (record, revocation) in store.revoked_skills(&head)? {
        terminal::warn(format_args!("{} is revoked, and no longer runs: {}", record.listing, revocation.reason));
        revoked.push(revocation);
    }
    context.done(&json!({
        "changed": changed,
        "serial": index.seen().serial,
        "root": index.root().document().version,
        "published": index.published(),
        "expires": index.expires(),
        "skills": index.skill_count(),
        "revoked": revoked,
    }))
}
