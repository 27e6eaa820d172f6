//! The page and the JSON of a skill or a bundle.

use std::collections::{BTreeMap, BTreeSet};

use aromba_catalog::commands::{ACTIONS, READ_ONLY};
use aromba_catalog::index::{self, Entry};
use aromba_catalog::manifest::{Kind, Weight};
use aromba_catalog::package::Files;
use aromba_catalog::trust::PublicKey;
use aromba_catalog::words::{self, Statement, Topic};
use aromba_catalog::{Digest, Listing, Result, is_default, text};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use tera::Context;

use super::contents::{self, File};
use super::list::Row;
use super::versions::Version;
use crate::site::Site;
use crate::{Page, Skill};

/// `NAME/skill.json`: the index's entry, and what the page adds to it.
#[derive(Serialize)]
struct Summary<'a> {
    format: u32,
    catalog: Digest,
    #[serde(flatten)]
    entry: &'a Entry,
    needs_pin: bool,
    in_words: Vec<Statement>,
    /// With a bundle's members counted in.
    total_weight: Weight,
    #[serde(skip_serializing_if = "is_default")]
    missing_members: Vec<&'a str>,
    files: Vec<File<'a>>,
    versions: Vec<Version<'a>>,
}

pub fn write<'a>(site: &Site<'a>, skill: &Skill<'a>) -> Result<()> {
    let entry: &Entry = skill.offered();
    let listing = &entry.listing;
    let mut summary = Summary {
        format: index::FORMAT,
        catalog: site.catalog.index.root().fingerprint(),
        entry,
        needs_pin: listing.needs_pin(),
        in_words: Vec::new(),
        total_weight: listing.manifest.weight,
        missing_members: Vec::new(),
        files: Vec::new(),
        versions: Vec::new(),
    };
    let (template, mut context) = match (listing.manifest.kind, skill.page) {
        (Kind::Bundle, _) => ("bundle.html", describe_members(site, &mut summary)),
        (_, Page::Render(files)) => ("skill.html", describe_package(site, &mut summary, files)),
        (_, Page::Keep) => return Ok(()),
    };
    summary.versions = skill.steps().into_iter().map(|(release, before)| Version::new(site, release, before)).collect();
    context.extend(describe_release(site, &summary));

    let json = serde_json::to_string(&summary).expect("every key is a string");
    site.write(&format!("{}/skill.json", listing.name()), &json)?;
    site.write_page(&format!("{}/index.html", listing.name()), template, context)
}

/// What skills and bundles have in common.
fn describe_release(site: &Site, summary: &Summary) -> Context {
    let (listing, manifest) = (&summary.entry.listing, &summary.entry.listing.manifest);
    let (members, _) = site.members(summary.entry);
    let installed = members.iter().map(|member| &member.listing.manifest).chain([manifest]);
    let topics: Vec<&[Statement]> = summary.in_words.chunk_by(|a, b| a.topic == b.topic).collect();
    let meanings: BTreeMap<_, _> = summary.in_words.iter().flat_map(meanings).collect();
    tera::context! {
        name => &manifest.name,
        kind => &manifest.kind,
        description => &manifest.description,
        min_aromba => &installed.clone().map(|one| &one.min_aromba).max(),
        license => &manifest.license,
        homepage => &manifest.homepage.as_deref().filter(|address| text::is_web_address(address)),
        tags => &manifest.tags,
        needs => &installed.flat_map(|one| &one.needs).map(|need| words::need(need)).collect::<BTreeSet<_>>(),
        evidence => &manifest.suggest.when.iter().map(words::evidence).collect::<Vec<_>>(),
        community => &listing.community.then_some(words::COMMUNITY),
        disk => &text::megabytes(summary.total_weight.disk_mb),
        memory => &(summary.total_weight.ram_mb > 0.0).then(|| text::megabytes(summary.total_weight.ram_mb)),
        needs_pin => &summary.needs_pin,
        versions => &summary.versions,
        offered => &summary.versions.iter().find(|one| one.version == manifest.version.to_string()),
        installable => &summary.versions.iter().find(|one| one.withdrawal.is_none()).map(|one| &one.version),
        topics,
        meanings,
    }
}

/// What each of a statement's asks or requests is for, in the words of the Warden's tables.
fn meanings(statement: &Statement) -> impl Iterator<Item = (&str, &'static str)> {
    let table = match statement.topic {
        Topic::Asks => Some(&READ_ONLY),
        Topic::Root => Some(&ACTIONS),
        Topic::Read | Topic::Write | Topic::Network => None,
    };
    statement.items.iter().filter_map(move |item| Some((item.as_str(), table?.row_for(&item.parse().ok()?)?.about)))
}

fn describe_package<'a>(site: &Site, summary: &mut Summary<'a>, files: &'a Files) -> Context {
    let (listing, package) = (&summary.entry.listing, summary.entry.package.as_ref());
    summary.in_words = words::permissions(listing);
    summary.files = contents::digests(files);
    let mut context = tera::context! {
        secrets => &listing.manifest.secrets,
        capability => &listing.manifest.capability,
        packed_size => &package.map(|package| text::size(package.size)),
        signer => &package.and_then(|package| signer(site, &package.signature)),
    };
    context.extend(contents::scripts(listing));
    context.extend(contents::texts(files, &summary.files));
    context
}

fn describe_members<'a>(site: &Site<'a>, summary: &mut Summary<'a>) -> Context {
    let (members, missing) = site.members(summary.entry);
    let listings: Vec<&Listing> = members.iter().map(|member| &member.listing).collect();
    summary.in_words = words::united_permissions(&listings);
    summary.total_weight = listings.iter().map(|member| member.manifest.weight).sum();
    summary.needs_pin = listings.iter().any(|member| member.needs_pin());
    summary.missing_members = missing;
    tera::context! {
        rows => &members.iter().map(|member| Row::new(site, member)).collect::<Vec<_>>(),
        missing => &summary.missing_members,
    }
}

/// The release key that made a signature: both hold the key's id in bytes 2 to 10.
fn signer<'a>(site: &Site<'a>, signature: &str) -> Option<&'a PublicKey> {
    let id = |line: &str| BASE64_STANDARD.decode(line).ok()?.get(2..10).map(<[u8]>::to_vec);
    let wanted = id(signature.lines().nth(1)?);
    site.catalog.index.root().document().release_keys.iter().find(|key| id(&key.to_string()) == wanted)
}
