//! `install`: every skill is verified and every consent is in hand before anything changes.

use aromba_catalog::error::Exit;
use aromba_catalog::manifest::Kind;
use aromba_catalog::trust::Release;
use aromba_catalog::{Error, Result};
use aromba_io::terminal::{self, Page};

use super::Context;
use crate::consent::{Approved, Given, Proposal, secrets};
use crate::install::bundle::{Bundle, Standing};
use crate::install::{Installer, Outcome, Report, Wanted, distinct, named_or_installed};
use crate::store::Record;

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
        proposal.show_offer(context.json);
        approved.push(args.given.approve(&store, proposal)?);
    }
    for bundle in bundles {
        let members = approve_bundle(context, &mut installer, &bundle, &args.given, &approved, &mut report)?;
        approved.extend(members);
    }
    approved.iter().try_for_each(|approved| installer.commit(approved, &mut report))?;
    store.catalog_kept()?;

    approved.iter().for_each(|approved| store.warn_of_unfit_settings(approved.package().skill().listing()));
    for line in report.skills.iter().filter(|line| line.outcome == Outcome::Installed) {
        let record = store.installed(&line.name)?;
        secrets::ask_for_missing(&store, &record.listing)?;
        if !record.listing.chores.is_empty() {
            terminal::hint(format_args!(
                "its chores are off; turn them on with `aromba-verify chore on {}`",
                line.name
            ));
        }
    }
    context.done(&report)
}

fn already_installed(installer: &Installer, record: &Record, report: &mut Report) -> Result<()> {
    installer.leave_unchanged(record, report)?;
    if installer.store.head()?.revocation(record).is_some() {
        return installer.store.require_usable(record);
    }
    terminal::say(format_args!("{} is already installed", record.listing));
    Ok(())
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
