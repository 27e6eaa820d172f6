//! Makes a server trust one catalog.

use std::sync::Arc;

use aromba_catalog::error::Exit;
use aromba_catalog::trust::{Source, VerifiedIndex};
use aromba_catalog::{Digest, Error, Result, text};
use aromba_io::terminal;

use crate::consent::DECLINED;
use crate::hooks;
use crate::store::config::Config;
use crate::store::{Locked, Store, catalog};

/// Whether the server already trusts this fingerprint. Another one is a refusal, short of `repin`.
pub fn is_pinned(store: &Store, fingerprint: Digest, repin: bool) -> Result<bool> {
    match store.head().map(|head| head.root.fingerprint()) {
        Ok(pinned) if pinned == fingerprint || repin => Ok(pinned == fingerprint),
        Ok(pinned) => {
            let message = format!("this server trusts the catalog with the fingerprint {pinned}");
            Err(Error::new("already-pinned", message, "to trust another in its place, run `init` with --repin"))
        }
        // A stored catalog that no longer reads can be replaced too.
        Err(_) if repin || !store.is_initialized() => Ok(false),
        Err(error) => Err(Error { hint: "pin the catalog anew: run `init` with --repin".into(), ..error }),
    }
}

/// Verifies the catalog that `config` names, and only then stores both. `judge` may refuse a new one first.
pub fn pin<'a>(
    store: &'a Store,
    config: &Config,
    fingerprint: Digest,
    repin: bool,
    judge: &dyn Fn(&VerifiedIndex, &mut dyn Source) -> Result<()>,
) -> Result<(Locked<'a>, Arc<VerifiedIndex>)> {
    let mut source = config.source();
    // The same fingerprint again only moves the catalog: what was learned of its keys and serial still counts.
    let first = (!is_pinned(store, fingerprint, repin)?)
        .then(|| VerifiedIndex::fetch(&mut *source, fingerprint))
        .transpose()?;
    first.iter().try_for_each(catalog::require_current)?;
    first.iter().try_for_each(|index| judge(index, &mut *source))?;
    store.create()?;
    let store = store.lock()?;
    let index = match first {
        Some(index) => index.into(),
        None => super::refresh(&store, &mut *source)?.0,
    };
    store.set_config(config)?;
    store.pin_catalog(&index)?;
    hooks::initialized(&store)?;
    let (address, skills) = (text::shown_address(&config.catalog), text::count(index.skill_count(), "skill"));
    terminal::done("Pinned", format_args!("{address}, with {skills}"));
    Ok((store, index))
}

/// Exit status 3 promises that nothing changed, so once a catalog is pinned a lack of consent is a plain failure.
pub fn after_pinning(error: Error) -> Error {
    if error.exit != Exit::NeedsConsent {
        return error;
    }
    let cause = if error.code == DECLINED { "you said no" } else { &error.message };
    Error {
        message: format!("the catalog is pinned, but no skill was installed: {cause}"),
        exit: Exit::Failed,
        ..error
    }
}
