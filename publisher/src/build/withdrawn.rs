//! Yanked and revoked versions.

use aromba_catalog::index::{Entry, Revocation};
use aromba_catalog::manifest::Kind;
use aromba_catalog::{Error, Listing, Result};

use crate::published::{Published, is_publishable};
use crate::sources::{Sources, Withdrawal};

/// A slip in a name or a number must not leave a bad release standing.
pub fn require_known(sources: &Sources, published: Option<&Published>, warnings: &mut Vec<String>) -> Result<()> {
    let find = |one: &Withdrawal| -> Option<&Listing> {
        let before = published.and_then(|published| published.skills.get(&one.name));
        let before = before.into_iter().flat_map(|versions| versions.all()).map(|release| &release.listing);
        let new = sources.listed().map(|(listing, _)| listing).filter(|listing| is_publishable(listing));
        before.chain(new).find(|listing| one.names(listing))
    };
    for (verb, list) in [("yanks", &sources.settings.yanked), ("revokes", &sources.settings.revoked)] {
        for one in list {
            let says = format!("catalog.toml {verb} {} {}", one.name, one.version);
            match find(one) {
                None if published.is_none() => warnings.push(format!("{says}, which was never published")),
                None => {
                    let message = format!("{says}, which was never published");
                    return Err(Error::new("withdrawn-unknown", message, "correct the name or the version"));
                }
                Some(listing) if verb == "revokes" && listing.manifest.kind == Kind::Bundle => {
                    let message = format!("{says}, a bundle, of which nothing is ever installed");
                    return Err(Error::new("revoked-bundle", message, "yank it, or revoke its members"));
                }
                Some(_) => {}
            }
        }
    }
    Ok(())
}

/// A warning for each skill whose folder holds a version that nobody can install.
pub fn still_offered<'a>(offered: &'a [Entry], revoked: &'a [Revocation]) -> impl Iterator<Item = String> {
    let is_revoked = |entry: &Entry| entry.package.iter().any(|own| revoked.iter().any(|one| one.sha256 == own.sha256));
    offered.iter().filter(move |entry| entry.yanked.is_some() || is_revoked(entry)).map(|entry| {
        format!("{} is withdrawn, so new installs fail until its folder holds another version", entry.listing)
    })
}
