//! `install`: every skill is verified and every consent is in hand before anything changes.

use aromba_catalog::error::Exit;
use aromba_catalog::manifest::Kind;
use aromba_catalog::trust::Release;
use aromba_catalog::{Error, Result};
use aromba_io::terminal::{self, Page};

use super::{Context, secret};
use crate::consent::{Approved, Given, Proposal, offer};
use crate::hooks;
use crate::install::bundle::{Bundle, Standing};
use crate::install::{Installer, Outcome, Report, Wanted};
use crate::store::{Record, Store};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  aromba-verify install nginx git\n  aromba-verify install http --accept SHA256 --pin-file /root/pin"
)]
pub struct Args {
    #[arg(required_unless_present = "repair", value_name = "NAME[@VERSION]")]
    skills: Vec<Wanted>,
    /// Restore an installed skill's files from the catalog; with no name, every skill's
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    given: Given,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let store = context.store.lock()?;
    let mut installer = Installer::refreshed(&store, context.aromba_version.as_deref())?;
    let mut report = Report::default();

    let (mut proposals, mut bundles) = (Vec::new(), Vec::new());
    for wanted in distinct(&named_or_installed(&store, args.skills)?)? {
        if args.repair {
            proposals.extend(repair(&mut installer, &wanted.name, &mut report)?);
            continue;
        }
        let release = installer.resolve(wanted)?;
        match store.record(&wanted.name)? {
            _ if release.listing.manifest.kind == Kind::Bundle => bundles.push(release),
            Some(record) if !installer.is_news(&release, &record, wanted.version.is_some())? => {
                args.given.accepts(&[record.sha256], &record.listing)?;
                already_installed(&installer, &record, &mut report)?;
            }
            _ => {
                installer.admit(&release)?;
                proposals.push(installer.propose(&release)?);
            }
        }
    }

    let mut approved = Vec::new();
    for proposal in proposals {
        show_offer(context, &proposal);
        approved.push(args.given.approve(&store, proposal)?);
    }
    for bundle in bundles {
        let members = approve_bundle(context, &mut installer, &bundle, &args.given, &approved, &mut report)?;
        approved.extend(members);
    }
    approved.iter().try_for_each(|approved| installer.commit(approved, &mut report))?;

    approved.iter().for_each(|approved| store.warn_of_unfit_settings(approved.package().skill().listing()));
    for line in report.skills.iter().filter(|line| line.outcome == Outcome::Installed) {
        let record = store.installed(&line.name)?;
        secret::ask_for_missing(&store, &record.listing)?;
        if !record.listing.chores.is_empty() {
            terminal::hint(format_args!(
                "its chores are off; turn them on with `aromba-verify chore on {}`",
                line.name
            ));
        }
    }
    context.done(&report)
}

pub fn named_or_installed(store: &Store, named: Vec<Wanted>) -> Result<Vec<Wanted>> {
    if named.is_empty() {
        Ok(store.installed_names()?.iter().map(|name| Wanted::newest(name)).collect())
    } else {
        Ok(named)
    }
}

/// Each skill once. Two versions of one are a slip.
pub fn distinct(skills: &[Wanted]) -> Result<Vec<&Wanted>> {
    let mut distinct: Vec<&Wanted> = Vec::new();
    for wanted in skills {
        match distinct.iter().find(|earlier| earlier.name == wanted.name) {
            None => distinct.push(wanted),
            Some(earlier) if *earlier == wanted => {}
            Some(_) => {
                return Err(
                    Error::new("usage", format!("two versions of {} are named", wanted.name), "name one").usage()
                );
            }
        }
    }
    Ok(distinct)
}

/// An update with the same permissions shows only what changed; all else shows the whole offer.
pub fn show_offer(context: &Context, proposal: &Proposal) {
    if proposal.is_repair() || (context.json && !terminal::is_attended()) {
        return;
    }
    let (listing, changes) = (proposal.listing(), proposal.changes());
    let mut page = match &proposal.replaces {
        Some(_) if !changes.iter().any(|change| change.needs_consent) => offer::title(listing, listing.manifest.weight),
        _ => offer::skill(listing, proposal.package.sha256()),
    };
    proposal.replaces.iter().for_each(|before| offer::difference(page.end(), &before.listing, &changes));
    page.end().say();
}

fn already_installed(installer: &Installer, record: &Record, report: &mut Report) -> Result<()> {
    installer.store.head()?.revocation(record).map_or(Ok(()), |_| installer.store.require_usable(record))?;
    terminal::say(format_args!("{} is already installed", record.listing));
    report.unchanged(record);
    // An install that was killed after its commit has not set its timers yet.
    hooks::skill_changed(installer.store, record.name())
}

fn repair(installer: &mut Installer, name: &str, report: &mut Report) -> Result<Option<Proposal>> {
    let record = installer.store.installed(name)?;
    if !installer.store.differences(&record)?.is_empty() {
        return installer.propose_repair(&record).map(Some);
    }
    terminal::say(format_args!("{} needs no repair", record.listing));
    report.unchanged(&record);
    Ok(None)
}

fn approve_bundle(
    context: &Context,
    installer: &mut Installer,
    release: &Release,
    given: &Given,
    approved: &[Approved],
    report: &mut Report,
) -> Result<Vec<Approved>> {
    installer.index.require_available(release)?;
    let bundle = Bundle::resolve(installer.store, &installer.index, &release.listing)?;
    if !context.json || terminal::is_attended() {
        Page::say(bundle.offer().end());
    }
    let is_approved = |name: &str| approved.iter().any(|one| one.package().skill().listing().name() == name);
    let mut proposals = Vec::new();
    for member in bundle.members.iter().filter(|member| !is_approved(&member.name)) {
        let name = &member.name;
        match (member.standing, &member.release) {
            (Standing::Installed, _) => report.unchanged(&installer.store.installed(name)?),
            (Standing::WouldInstall, Some(release)) => match installer.admit(release) {
                Ok(()) => proposals.push(installer.propose(release)?),
                Err(reason) => report.left(name, reason),
            },
            (Standing::NeedsPin, _) => {
                report.left(
                    name,
                    Error::new("needs-pin", "it needs the PIN", format!("run `aromba-verify install {name}`")),
                );
            }
            _ => report.left(
                name,
                Error::new("unknown-skill", "the catalog does not offer it", "tell the catalog's maintainer"),
            ),
        }
    }
    if proposals.is_empty() {
        Ok(Vec::new())
    } else {
        given.approve_bundle(&bundle.listing, bundle.digest(), proposals)
    }
}
