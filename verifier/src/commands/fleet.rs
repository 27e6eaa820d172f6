//! `freeze` and `apply`: one server's skills and settings, for many servers.

use std::path::PathBuf;

use aromba_catalog::error::Exit;
use aromba_catalog::trust::{Source, VerifiedIndex};
use aromba_catalog::{Error, Listing, Result};
use aromba_io::terminal;
use serde_json::json;

use super::Context;
use crate::consent::pin::{self, NewPin};
use crate::consent::{Approved, Given, Proposal, require_yes};
use crate::install::enabling::set_enabled;
use crate::install::{Installer, Report, Wanted, pinning};
use crate::lock_file::{Action, LockFile, LockedSkill, Step};
use crate::store::config::{Config, catalog_address};
use crate::store::{Locked, Store};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify apply aromba.lock --pin-file /root/pin")]
pub struct ApplyArgs {
    /// A lock file from `freeze`. Its digests are your consent to those packages
    file: PathBuf,
    /// Say what would change, and change nothing
    #[arg(long)]
    check: bool,
    /// The PIN, for skills that need it. On a server that has none, it becomes the PIN
    #[arg(long, value_name = "FILE")]
    pin_file: Option<PathBuf>,
    /// Also remove the skills that the file does not name
    #[arg(long)]
    prune: bool,
    /// Do not ask before removing
    #[arg(short, long)]
    yes: bool,
}

pub fn freeze(context: &Context) -> Result<Exit> {
    let lock = LockFile::of(&*context.store.lock()?)?;
    context.answer(&lock, |page| {
        page.block(0, &serde_json::to_string_pretty(&lock).expect("our types have string keys"));
    })
}

pub fn apply(context: &Context, args: ApplyArgs) -> Result<Exit> {
    // Read even if it will not be needed: whoever pipes it in would else meet a closed pipe.
    args.pin_file.as_deref().map(pin::read_file).transpose()?;
    let lock = LockFile::read(&args.file)?;
    let steps = lock.steps(&context.store, args.prune)?;
    if !args.check {
        carry_out(context, &args, &lock, &steps)?;
    }
    let mut unlisted = context.store.installed_names()?;
    unlisted.retain(|name| !lock.skills.contains_key(name));
    if !unlisted.is_empty() && !args.prune {
        terminal::say(format_args!("Not in the lock file, and left alone: {}", unlisted.join(", ")));
    }
    context.answer(
        &json!({ "changed": !steps.is_empty(), "check": args.check, "steps": steps, "unlisted": unlisted }),
        |page| {
            for step in &steps {
                page.line(step);
            }
            page.line(match (steps.is_empty(), args.check) {
                (true, _) => "unchanged",
                (false, true) => "would be changed",
                (false, false) => "changed",
            });
        },
    )
}

fn carry_out(context: &Context, args: &ApplyArgs, lock: &LockFile, steps: &[Step]) -> Result<()> {
    let removals = named(steps, &[Action::Remove]);
    if !removals.is_empty() {
        require_yes(args.yes, &format!("remove {}", aromba_catalog::text::list(&removals)), "--yes")?;
    }
    if named(steps, &[Action::Pin]).is_empty() {
        return change_skills(context, &context.store.lock()?, args, lock, steps);
    }
    let config = Config { catalog: catalog_address(&lock.catalog)?, ..context.store.config()? };
    let judge = |index: &VerifiedIndex, source: &mut dyn Source| {
        for name in named(steps, &[Action::Install]) {
            let release = index.get_version(source, name, &lock.skills[name].version)?;
            if release.listing.needs_pin() {
                return require_pin(&context.store, args, &release.listing);
            }
        }
        Ok(())
    };
    let (store, _) = pinning::pin(&context.store, &config, lock.fingerprint, false, &judge)?;
    change_skills(context, &store, args, lock, steps).map_err(pinning::after_pinning)
}

fn named<'a>(steps: &'a [Step], actions: &[Action]) -> Vec<&'a String> {
    steps.iter().filter(|step| actions.contains(&step.action)).map(|step| &step.name).collect()
}

/// For a server with no catalog, which must stay so if the PIN is lacking.
fn require_pin(store: &Store, args: &ApplyArgs, listing: &Listing) -> Result<()> {
    if pin::is_set(store) {
        pin::check(store, args.pin_file.as_deref(), "apply the lock file").map(drop)
    } else if args.pin_file.is_some() {
        Ok(())
    } else {
        let message = format!("it takes the PIN to install {listing}, and none is set");
        Err(Error::new("needs-pin", message, "add --pin-file FILE, which sets it").needs_consent())
    }
}

/// Every package is verified, every setting judged and every consent in hand before any skill changes.
fn change_skills(context: &Context, store: &Locked, args: &ApplyArgs, lock: &LockFile, steps: &[Step]) -> Result<()> {
    // A server that needs no package needs no network.
    let packages = named(steps, &[Action::Install, Action::Update, Action::Repair]);
    if !packages.is_empty() {
        let mut installer = Installer::refreshed(store, context.aromba_version.as_deref())?;
        let proposals = packages.iter().map(|name| propose(&mut installer, name, &lock.skills[*name]));
        let approved = approve(store, args, proposals.collect::<Result<_>>()?)?;
        approved.iter().try_for_each(|approved| installer.commit(approved, &mut Report::default()))?;
    }
    for (name, wanted) in &lock.skills {
        let record = store.installed(name)?;
        let choices = wanted.checked_choices(&record.listing)?;
        for chore in &record.listing.chores {
            store.choose(&record, chore, choices[&chore.name].clone())?;
        }
        set_enabled(store, name, wanted.enabled)?;
    }
    named(steps, &[Action::Remove]).iter().try_for_each(|name| store.remove(name, false))
}

fn propose(installer: &mut Installer, name: &str, wanted: &LockedSkill) -> Result<Proposal> {
    let release = installer.resolve(&Wanted { name: name.into(), version: Some(wanted.version.clone()) })?;
    let offered = release.package_ref()?.sha256;
    if offered != wanted.sha256 {
        let message = format!("{} has the digest {offered}, and the lock file says {}", release.listing, wanted.sha256);
        return Err(Error::new("digest-not-accepted", message, "freeze again, on a server that has the right package"));
    }
    wanted.checked_choices(&release.listing)?;
    match installer.store.record(name)? {
        Some(record) if !installer.is_news(&release, &record, true)? => installer.propose_repair(&record),
        _ => installer.admit(&release).and_then(|()| installer.propose(&release)),
    }
}

fn approve(store: &Locked, args: &ApplyArgs, proposals: Vec<Proposal>) -> Result<Vec<Approved>> {
    if args.pin_file.is_some() && !pin::is_set(store) {
        NewPin::choose(args.pin_file.as_deref())?.set(store)?;
    }
    let accept = proposals.iter().map(|proposal| proposal.package.sha256()).collect();
    let given = Given { yes: false, accept, pin_file: args.pin_file.clone() };
    let approve = |proposal| match given.approve(store, proposal) {
        Err(error) if error.code == "needs-pin" => Err(Error { hint: "add --pin-file FILE".into(), ..error }),
        other => other,
    };
    proposals.into_iter().map(approve).collect()
}
