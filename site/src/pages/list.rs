//! The list of skills. It is cut into pages, which the script also reads to search them all.

use std::collections::BTreeMap;

use aromba_catalog::index::Entry;
use aromba_catalog::manifest::{Kind, Weight};
use aromba_catalog::words::{self, Topic};
use aromba_catalog::{Listing, Result, limits, text};
use rayon::prelude::*;
use serde::Serialize;

use crate::site::{Site, Withdrawal};

/// A skill at a glance. A bundle's row speaks for all its members.
#[derive(Serialize)]
pub struct Row<'a> {
    name: &'a str,
    kind: Kind,
    description: &'a str,
    /// What a search finds it by, beside its name and description.
    keywords: String,
    community: bool,
    withdrawal: Option<Withdrawal<'a>>,
    granted: Vec<Topic>,
    needs_pin: bool,
    disk: String,
}

impl<'a> Row<'a> {
    pub fn new(site: &Site<'a>, entry: &'a Entry) -> Self {
        let (listing, manifest) = (&entry.listing, &entry.listing.manifest);
        let installed: Vec<&Listing> = match manifest.kind {
            Kind::Bundle => site.members(entry).0.iter().map(|member| &member.listing).collect(),
            _ => vec![listing],
        };
        let statements = words::united_permissions(&installed);
        let mut granted: Vec<Topic> = statements.iter().filter(|one| one.granted).map(|one| one.topic).collect();
        granted.dedup();
        let keywords = (manifest.tags.iter().chain(&manifest.members).chain(&manifest.needs).chain(&listing.runbooks))
            .chain(listing.chores.iter().map(|chore| &chore.name))
            .chain(listing.tools.iter().map(|tool| &tool.name));
        Self {
            name: listing.name(),
            kind: manifest.kind,
            description: &manifest.description,
            keywords: keywords.map(String::as_str).collect::<Vec<_>>().join(" "),
            community: listing.community,
            withdrawal: site.withdrawal(entry),
            granted,
            needs_pin: installed.iter().any(|one| one.needs_pin()),
            disk: text::megabytes(installed.iter().map(|one| one.manifest.weight).sum::<Weight>().disk_mb),
        }
    }
}

pub fn page_count(site: &Site) -> usize {
    site.catalog.skills.len().div_ceil(limits::SITE_LIST_ROWS).max(1)
}

/// No skill's name has a dot, so these collide with none.
pub fn page_path(number: usize) -> String {
    if number == 1 { "index.html".into() } else { format!("page-{number}.html") }
}

pub fn write(site: &Site) -> Result<()> {
    let skills = &site.catalog.skills;
    let mut kinds: BTreeMap<Kind, usize> = BTreeMap::new();
    skills.iter().for_each(|skill| *kinds.entry(skill.offered().listing.manifest.kind).or_default() += 1);
    let kinds: Vec<_> = kinds.into_iter().collect();
    let pages: Vec<String> = (1..=page_count(site)).map(page_path).collect();

    pages.par_iter().enumerate().try_for_each(|(at, path)| {
        let shown = skills.chunks(limits::SITE_LIST_ROWS).nth(at).unwrap_or_default();
        let rows: Vec<Row> = shown.iter().map(|skill| Row::new(site, skill.offered())).collect();
        let total = text::count(skills.len(), "skill");
        site.write_page(path, "list.html", tera::context! { rows, kinds, pages, total, number => &(at + 1) })
    })
}
