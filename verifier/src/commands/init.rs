//! `init`: pins a catalog, and gives a new server its PIN and the `system` skill.

use std::path::{Path, PathBuf};

use aromba_catalog::error::Exit;
use aromba_catalog::name::SYSTEM;
use aromba_catalog::trust::VerifiedIndex;
use aromba_catalog::{Digest, Result, text};
use aromba_io::{PathContext, terminal};
use serde_json::json;

use super::Context;
use crate::chores::switching;
use crate::consent::offer;
use crate::consent::pin::{self, NewPin};
use crate::install::{Installer, Report, pinning};
use crate::store::Locked;
use crate::store::config::catalog_address;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify init https://aro.mba/skills/ --trust FINGERPRINT")]
pub struct Args {
    /// The catalog's URL or folder
    catalog: String,
    /// The catalog's fingerprint: the SHA-256 of its root/1.json
    #[arg(long, value_name = "FINGERPRINT")]
    trust: Digest,
    /// Replace a catalog that was pinned with another fingerprint
    #[arg(long)]
    repin: bool,
    /// Take the PIN from this file, and install `system`
    #[arg(long, value_name = "FILE")]
    pin_file: Option<PathBuf>,
    /// Trust this file's certificate authorities for https
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// Turn on the watchers of `system` without asking
    #[arg(short, long)]
    yes: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let store = &context.store;
    let mut config = store.config()?;
    config.catalog = catalog_address(&args.catalog)?;
    if let Some(file) = &args.ca_file {
        config.ca_file = Some(file.canonicalize().at("read", file)?);
    }
    let new_pin =
        args.pin_file.as_deref().filter(|_| !pin::is_set(store)).map(|file| NewPin::choose(Some(file))).transpose()?;

    let is_same = pinning::is_pinned(store, args.trust, args.repin)? && config == store.config()?;
    let (locked, index) = pinning::pin(store, &config, args.trust, args.repin, &|_, _| Ok(()))?;

    let mut report = Report::default();
    if args.pin_file.is_some() || terminal::is_attended() {
        set_up_base(context, &locked, &index, new_pin, args.pin_file.as_deref(), &mut report)
            .map_err(|error| if is_same { error } else { pinning::after_pinning(error) })?;
        if args.yes || !report.skills.is_empty() {
            switching::offer_watchers(&locked, args.yes)?;
        }
    } else if index.find(SYSTEM).is_ok_and(|found| found.is_some()) && !store.is_installed(SYSTEM) {
        terminal::hint("to set the PIN and install `system`, run this again at a terminal or with --pin-file");
    }
    context.done(&json!({ "catalog": text::shown_address(&config.catalog), "fingerprint": args.trust, "skills": index.skill_count(), "installed": report.skills }))
}

/// Shows the offer of `system`, then takes the PIN, which is the consent to it.
fn set_up_base(
    context: &Context,
    store: &Locked,
    index: &VerifiedIndex,
    new_pin: Option<NewPin>,
    pin_file: Option<&Path>,
    report: &mut Report,
) -> Result<()> {
    let mut base = None;
    if index.find(SYSTEM)?.is_some() && !store.is_installed(SYSTEM) {
        let mut installer = Installer::refreshed(store, context.aromba_version.as_deref())?;
        let release = installer.index.get(SYSTEM)?;
        installer.admit(&release)?;
        let proposal = installer.propose(&release)?;
        offer::skill(proposal.listing(), proposal.package.sha256()).end().say();
        base = Some((installer, proposal));
    }
    let ticket = if !pin::is_set(store) {
        terminal::say("The PIN guards every skill that reaches the network or runs commands as root.");
        let ticket = new_pin.map_or_else(|| NewPin::choose(None), Ok)?.set(store)?;
        terminal::done("Set", "the PIN");
        ticket
    } else if base.is_some() {
        pin::check(store, pin_file, "install system")?
    } else {
        return Ok(());
    };
    base.map_or(Ok(()), |(mut installer, proposal)| installer.commit(&proposal.approve_with(ticket), report))
}
