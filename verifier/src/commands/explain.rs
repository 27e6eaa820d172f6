//! `explain`: what a chore may do on this host, and why a path is hidden from it.

use std::path::{Path, PathBuf};

use aromba_catalog::Result;
use aromba_catalog::error::Exit;
use aromba_catalog::grant::Grant;
use aromba_catalog::network::Network;
use aromba_io::PathContext;
use aromba_io::terminal::{BOLD, DIM, PLAIN, Page, Row};
use serde::Serialize;

use super::Context;
use crate::caged::{self, Hidden, Identity, Sight, View, Why};
use crate::chores::Address;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify explain git/unsaved /root/.ssh")]
pub struct Args {
    #[arg(value_name = "SKILL/CHORE")]
    chore: Address,
    /// Say only how the chore finds this path, and why
    path: Option<PathBuf>,
}

/// One of the cages that a run would build: a chore with `each` has one for each folder.
#[derive(Serialize)]
struct Cage {
    target: Option<String>,
    identity: Identity,
    reads: Vec<String>,
    writes: Vec<String>,
    hidden: Vec<Hidden>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Whole<'a> {
    chore: &'a str,
    grant: &'a Grant,
    cages: Vec<Cage>,
}

#[derive(Serialize)]
struct OnePath {
    path: String,
    /// `writable`, `readable`, `hidden` or `undeclared`.
    access: &'static str,
    /// The declared or hidden path that it lies in.
    within: Option<String>,
    why: Option<Why>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let store = &context.store;
    let listing = store.installed(&args.chore.skill)?.listing;
    let chore = args.chore.chore(&listing)?;
    let (name, grant) = (listing.address(chore), listing.grant(chore));
    let whole = View::resolve(&grant, &store.own_folders(), &store.config()?.toolchains)?;
    let narrowed = chore.each.as_ref().map(|each| {
        let choices = store.chore_settings(listing.name(), &chore.name)?.choices;
        let targets = caged::targets(each, &store.param_values(&listing, chore, &choices)?, &whole)?;
        Ok(targets.into_iter().map(|target| whole.narrowed_to(target)).collect())
    });
    let views: Vec<View> = narrowed.transpose()?.unwrap_or_else(|| vec![whole]);

    if let Some(path) = args.path {
        let found = one_path(&std::path::absolute(&path).at("find", &path)?, &grant, &views)?;
        return context.answer(&found, |page| say_path(page, &name, &found));
    }
    let whole = Whole { chore: &name, grant: &grant, cages: views.iter().map(|view| cage(view, &grant)).collect() };
    context.answer(&whole, |page| {
        page.put(BOLD, &name).line(format_args!(": {}", chore.summary));
        say_whole(page, &whole);
    })
}

fn cage(view: &View, grant: &Grant) -> Cage {
    let shown = |path: &PathBuf| path.display().to_string();
    Cage {
        target: view.target.as_ref().map(|target| shown(&target.folder)),
        identity: caged::identity(grant, view.target.as_ref()).into(),
        reads: view.read.keys().map(shown).collect(),
        writes: view.write.keys().map(shown).collect(),
        hidden: view.hidden.iter().map(|(path, &why)| Hidden { path: shown(path), why }).collect(),
        notes: view.notes.clone(),
    }
}

/// The most that any of the cages may do with the path.
fn one_path(path: &Path, grant: &Grant, views: &[View]) -> Result<OnePath> {
    let sights: Vec<Sight> = views.iter().map(|view| view.sight(path)).collect::<Result<_>>()?;
    let system = aromba_cage::system_entries(caged::network(grant));
    let of_system = system.into_iter().find(|entry| path.starts_with(&entry.at)).map(|entry| entry.at);
    let (access, within, why) = match (sights.into_iter().min(), of_system) {
        (Some(Sight::Writable(place)), _) => ("writable", Some(place), None),
        (Some(Sight::Hidden(hidden, why)), _) => ("hidden", Some(hidden), Some(why)),
        (Some(Sight::Readable(place)), _) | (_, Some(place)) => ("readable", Some(place), None),
        _ => ("undeclared", None, None),
    };
    Ok(OnePath { path: path.display().to_string(), access, within: within.map(|path| path.display().to_string()), why })
}

fn say_path(page: &mut Page, name: &str, found: &OnePath) {
    let OnePath { path, access, within, why } = found;
    match (within, why) {
        (Some(hidden), Some(why)) => {
            page.line(format_args!("{path} is hidden from {name}")).line(format_args!("  {hidden}: {why}"))
        }
        (Some(place), None) => page.line(format_args!("{path} is {access} for {name}, as part of {place}")),
        (None, _) => page.line(format_args!(
            "{path} does not exist for {name}: it lies in none of the paths that its runs are shown"
        )),
    };
}

fn say_whole(page: &mut Page, Whole { grant, cages, .. }: &Whole) {
    fn rows<T: ToString>(label: &str, items: impl IntoIterator<Item = T>, absence: &str) -> Vec<Row> {
        let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        items.extend((items.is_empty() && !absence.is_empty()).then(|| absence.into()));
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        labels.zip(items).map(|(label, item)| vec![(DIM, label.into()), (PLAIN, item)]).collect()
    }
    let network = match &grant.network {
        Network::None => rows("Network", ["none"], ""),
        Network::Hosts(hosts) => rows("Network", hosts, ""),
        Network::Any => rows("Network", ["any address, this server's own loopback too"], ""),
    };
    let mut table =
        [network, rows("Asks", &grant.asks, "nothing"), rows("Requests", &grant.requests, "nothing")].concat();
    for cage in cages {
        table
            .extend(cage.target.iter().flat_map(|target| [vec![], vec![(BOLD, "For".into()), (BOLD, target.clone())]]));
        table.extend(rows("Runs as", [&cage.identity], ""));
        table.extend(rows("Reads", &cage.reads, "only system files and its own"));
        table.extend(rows("Writes", &cage.writes, "only its state folder and a private /tmp"));
        table.extend(rows("Hidden", cage.hidden.iter().map(|Hidden { path, why }| format!("{path}: {why}")), ""));
        table.extend(rows("Notes", &cage.notes, ""));
    }
    table.extend(cages.is_empty().then(|| rows("For", ["no folder, as none matches now"], "")).into_iter().flatten());
    page.table(2, &table);
}
