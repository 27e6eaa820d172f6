//! Asks the owner for the secrets that a skill declares.

use aromba_catalog::manifest::Secret;
use aromba_catalog::{Listing, Result};
use aromba_io::terminal;

use crate::store::Locked;

/// After an install: asks for each required secret, or says how to set it later.
pub fn ask_for_missing(store: &Locked, listing: &Listing) -> Result<()> {
    let skill = listing.name();
    for secret in listing.manifest.secrets.iter().filter(|secret| !secret.optional && !store.has_secret(skill, secret))
    {
        match terminal::is_attended().then(|| ask(secret)).transpose()?.filter(|value| !value.is_empty()) {
            Some(value) => store.set_secret(skill, secret, &value)?,
            None => {
                terminal::hint(format_args!("before it can run: `aromba-verify secret set {skill} {}`", secret.name))
            }
        }
    }
    Ok(())
}

pub fn ask(secret: &Secret) -> Result<String> {
    terminal::say(&secret.about);
    Ok(terminal::ask_unseen(format_args!("{} (not shown): ", secret.name))?.trim().into())
}
