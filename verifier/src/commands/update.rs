//! `update`.

use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result, text};
use aromba_io::terminal;

use super::Context;
use crate::consent::{DECLINED, Given, Proposal, secrets};
use crate::install::{Installer, Report, Wanted, distinct, named_or_installed};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aromba-verify update\n  aromba-verify update nginx@1.0.0")]
pub struct Args {
    /// Left out, every installed skill. Only a named version may be an older one
    #[arg(value_name = "NAME[@VERSION]")]
    skills: Vec<Wanted>,
    #[command(flatten)]
    given: Given,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let store = context.store.lock()?;
    let mut installer = Installer::refreshed(&store, context.aromba_version.as_deref())?;
    let everything = args.skills.is_empty();
    let skills = named_or_installed(&store, args.skills)?;
    let mut report = Report::default();

    // When no skill was named, one that cannot be updated does not hold the others back.
    let (mut proposals, mut failures) = (Vec::new(), Vec::new());
    for wanted in distinct(&skills)? {
        match propose(&mut installer, wanted, &mut report) {
            Ok(proposal) => proposals.extend(proposal),
            Err(error) if !everything => return Err(error),
            Err(error) if matches!(&*error.code, "unknown-skill" | "yanked" | "revoked") => {
                report.left(&wanted.name, error)
            }
            Err(error) => failures.push((wanted.name.as_str(), error)),
        }
    }
    let (mut approved, mut declined) = (Vec::new(), None);
    for proposal in proposals {
        proposal.show_offer(context.json);
        match args.given.approve(&store, proposal) {
            Err(error) if error.code == DECLINED => declined = Some(error),
            other => approved.push(other?),
        }
    }
    for approved in &approved {
        installer.commit(approved, &mut report)?;
        let listing = approved.package().skill().listing();
        secrets::ask_for_missing(&store, listing)?;
        store.warn_of_unfit_settings(listing);
    }
    store.catalog_kept()?;

    if let Some(error) = summarize(failures).or(declined.filter(|_| !report.changed)) {
        return Err(error);
    }
    if !report.changed {
        terminal::say("Nothing to update.");
    }
    context.done(&report)
}

fn propose(installer: &mut Installer, wanted: &Wanted, report: &mut Report) -> Result<Option<Proposal>> {
    let record = installer.store.installed(&wanted.name)?;
    let release = installer.resolve(wanted)?;
    if !installer.is_news(&release, &record, wanted.version.is_some())? {
        // The maintainer has stepped back, or a stolen key signed what is installed.
        let (installed, offered) = (&record.listing, &release.listing.manifest.version);
        if offered < record.version() {
            terminal::warn(format_args!("{installed} is installed, but the catalog now offers {offered}"));
            terminal::hint(format_args!("to go back to it, run `aromba-verify update {}@{offered}`", record.name()));
        }
        return installer.leave_unchanged(&record, report).map(|()| None);
    }
    installer.admit(&release)?;
    installer.propose(&release).map(Some)
}

/// The first failure, which also names the other skills that failed.
fn summarize(failures: Vec<(&str, Error)>) -> Option<Error> {
    let others = text::list(failures.iter().skip(1).map(|(name, _)| name));
    let (_, mut first) = failures.into_iter().next()?;
    if !others.is_empty() {
        first.message += &format!("; {others} could not be updated either");
    }
    Some(first)
}
