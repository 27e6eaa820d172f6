//! Yanked and revoked versions.

use aromba_catalog::check::Problem;
use aromba_catalog::index::{Entry, Revocation};
use aromba_catalog::manifest::Kind;

use crate::published::{Published, is_publishable};
use crate::sources::{SETTINGS_FILE, Sources, Withdrawal};

/// Adds a problem for each withdrawal that withdraws nothing: a slip in a name must not leave a bad release standing.
pub fn judge(sources: &mut Sources, published: Option<&Published>) {
    let judge = |one: &Withdrawal, is_revoked: bool| {
        let before = published.and_then(|published| published.skills.get(&one.name));
        let before = before.into_iter().flat_map(|versions| versions.all()).map(|release| &release.listing);
        let new = sources.listed().map(|(listing, _)| listing).filter(|listing| is_publishable(listing));
        let problem = match before.chain(new).find(|listing| one.names(listing)) {
            None => {
                let (rule, message) =
                    ("withdrawn-unknown", format!("{} {} was never published", one.name, one.version));
                match published {
                    Some(_) => Problem::error(rule, SETTINGS_FILE, message, "correct the name or the version"),
                    None => Problem::warning(rule, SETTINGS_FILE, message, "remove it, if this is a new catalog"),
                }
            }
            Some(listing) if is_revoked && listing.manifest.kind == Kind::Bundle => {
                let message = format!("{listing} is a bundle, of which nothing is ever installed");
                Problem::error("revoked-bundle", SETTINGS_FILE, message, "yank it, or revoke its members")
            }
            Some(_) => return None,
        };
        Some(problem.at(one.span.clone()))
    };
    let yanks = sources.settings.yanked.iter().filter_map(|one| judge(one, false));
    let problems = Vec::from_iter(yanks.chain(sources.settings.revoked.iter().filter_map(|one| judge(one, true))));
    if let Some(file) = sources.settings_files.last_mut() {
        file.problems.extend(problems);
    }
}

/// A warning for each skill whose folder holds a version that nobody can install.
pub fn still_offered<'a>(offered: &'a [Entry], revoked: &'a [Revocation]) -> impl Iterator<Item = String> {
    offered.iter().filter(|entry| entry.yanked.is_some() || entry.revocation(revoked).is_some()).map(|entry| {
        format!("{} is withdrawn, so new installs fail until its folder holds another version", entry.listing)
    })
}
