//! `enable`, `disable` and `remove`.

use aromba_catalog::error::Exit;
use aromba_catalog::{Result, name};
use aromba_io::terminal;
use serde_json::json;

use super::Context;
use crate::consent::require_yes;
use crate::install::enabling::{require_not_system, set_enabled};

#[derive(clap::Args)]
pub struct Name {
    /// An installed skill
    name: String,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify remove nginx --purge")]
pub struct RemoveArgs {
    /// An installed skill; with --purge, also one that was removed before
    name: String,
    /// Also delete its state, receipts and snapshots
    #[arg(long)]
    purge: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

pub fn switch(context: &Context, Name { name }: Name, enabled: bool) -> Result<Exit> {
    let changed = set_enabled(&context.store.lock()?, &name, enabled)?;
    if changed {
        terminal::done(if enabled { "Enabled" } else { "Disabled" }, &name);
    } else {
        terminal::say(format_args!("{name} is already {}", if enabled { "enabled" } else { "disabled" }));
    }
    context.done(&json!({ "name": name, "enabled": enabled, "changed": changed }))
}

pub fn remove(context: &Context, RemoveArgs { name, purge, yes }: RemoveArgs) -> Result<Exit> {
    let store = context.store.lock()?;
    let has_leftovers = || name::is_name(&name) && store.taken_by_purge(&name).iter().any(|path| path.exists());
    let changed = if store.is_installed(&name) {
        require_not_system(&name, "removed")?;
        let with = if purge { ", state, receipts and snapshots" } else { "" };
        require_yes(yes, &format!("remove {name} (its code, timers, secrets{with})"), "--yes")?;
        store.remove(&name, purge)?;
        terminal::done("Removed", &name);
        true
    } else if purge && has_leftovers() {
        require_yes(yes, &format!("delete the state, receipts and snapshots of {name}"), "--yes")?;
        store.purge(&name)?;
        terminal::done("Purged", &name);
        true
    } else if is_known(context, &name) || has_leftovers() {
        // So that a removal which was interrupted, and then finished, can be run again.
        terminal::warn(format_args!("{name} is not installed"));
        false
    } else {
        return Err(store.not_installed(&name));
    };
    if has_leftovers() {
        terminal::hint(format_args!(
            "its state, receipts and snapshots stay until `aromba-verify remove {name} --purge`"
        ));
    }
    context.done(&json!({ "name": name, "changed": changed, "purged": purge }))
}

fn is_known(context: &Context, name: &str) -> bool {
    context.store.index().is_ok_and(|index| index.get(name).is_ok_and(|found| found.package.is_some()))
}
