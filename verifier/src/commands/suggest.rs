//! `suggest`: the skills that this host shows signs of needing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aromba_catalog::error::Exit;
use aromba_catalog::manifest::Kind;
use aromba_catalog::name::SYSTEM;
use aromba_catalog::trust::Release;
use aromba_catalog::{Listing, Result, text};
use aromba_io::terminal::{self, BOLD, DIM, PLAIN, YELLOW};
use serde_json::json;

use super::Context;
use crate::browse;
use crate::install::evidence::Scan;
use crate::install::host;
use crate::store::Store;

const MOST: usize = 3;

struct Suggestion<'a> {
    listing: &'a Listing,
    evidence: Vec<String>,
}

pub fn run(context: &Context) -> Result<Exit> {
    let (store, index) = (&context.store, browse::stored_index(&context.store)?);
    let config = store.config()?;
    let may_be_suggested = |raw: &str| raw.contains("\"when\"") || raw.contains("\"members\"");
    let is_offered = |release: &Release| !release.listing.community && index.require_available(release).is_ok();
    let releases: Vec<Release> = index.releases_where(may_be_suggested).flatten().filter(is_offered).collect();

    let mut scan = Scan::new(&config);
    let all =
        releases.iter().map(|one| Suggestion { listing: &one.listing, evidence: scan.evidence_for(&one.listing) });
    let (bundles, skills): (Vec<_>, Vec<_>) = all.partition(|one| one.listing.manifest.kind == Kind::Bundle);
    let skills: BTreeMap<&str, Suggestion> = skills.into_iter().map(|one| (one.listing.name(), one)).collect();
    let stacks: Vec<Suggestion> =
        bundles.into_iter().filter_map(|bundle| whole_stack(store, bundle, &skills)).collect();

    // A bundle stands for the members that it would install.
    let is_bundled = |one: &Listing| {
        !one.needs_pin() && stacks.iter().any(|stack| stack.listing.manifest.members.contains(&one.manifest.name))
    };
    let mut wanted: Vec<&Suggestion> = (skills.values())
        .filter(|one| !one.evidence.is_empty() && !store.is_installed(one.listing.name()) && !is_bundled(one.listing))
        .filter(|one| host::require_programs(one.listing, &config).is_ok())
        .chain(&stacks)
        .collect();
    wanted.sort_by_key(|one| (one.listing.name() != SYSTEM, Reverse(one.evidence.len()), one.listing.needs_pin()));
    wanted.truncate(MOST);
    answer(context, &wanted)
}

/// The bundle with its members' evidence, if every member that can leave a sign has left one or is installed.
fn whole_stack<'a>(
    store: &Store,
    mut bundle: Suggestion<'a>,
    skills: &BTreeMap<&str, Suggestion>,
) -> Option<Suggestion<'a>> {
    let manifest = &bundle.listing.manifest;
    let members = manifest.members.iter().filter_map(|name| skills.get(name.as_str()));
    let to_come = members.clone().filter(|member| !store.is_installed(member.listing.name()));
    let is_found = bundle.evidence.is_empty() == manifest.suggest.when.is_empty()
        && to_come.clone().all(|member| !member.evidence.is_empty())
        && to_come.clone().any(|member| !member.listing.needs_pin());
    bundle.evidence.extend(members.filter_map(|member| member.evidence.first().cloned()));
    is_found.then_some(bundle)
}

fn answer(context: &Context, suggestions: &[&Suggestion]) -> Result<Exit> {
    let summary = |Suggestion { listing, evidence }: &&Suggestion| {
        let manifest = &listing.manifest;
        json!({
            "name": manifest.name, "version": manifest.version, "kind": manifest.kind, "description": manifest.description,
            "weight": manifest.weight, "needs_pin": listing.needs_pin(), "evidence": evidence,
        })
    };
    context.answer(&json!({ "suggestions": Vec::from_iter(suggestions.iter().map(summary)) }), |page| {
        for Suggestion { listing, evidence } in suggestions {
            page.put(BOLD, listing.name()).put(YELLOW, if listing.needs_pin() { " [PIN]" } else { "" });
            page.put(PLAIN, "  ").line(&listing.manifest.description);
            page.put(DIM, format_args!("  because {}", text::list(evidence))).end();
        }
    })?;
    match suggestions.first() {
        Some(first) => {
            terminal::hint(format_args!("`aromba-verify show {}` says what it may do", first.listing.name()))
        }
        None => terminal::say("Nothing on this server calls for another skill."),
    }
    Ok(Exit::Done)
}
