//! Finds the releases that a build goes on from, and decides whether to believe them.

use aromba_catalog::trust::VerifiedIndex;
use aromba_catalog::{Digest, Error, Result, text};
use jiff::Timestamp;

use super::Args;
use crate::address::Address;
use crate::keys::Chain;
use crate::published::Published;

pub fn read(args: &Args, chain: &Chain) -> Result<Option<Published>> {
    let out = args.out.display().to_string();
    let mut address = Address::Folder(args.out.clone());
    chain.require_ahead_of(&mut address).map_err(|error| error.about(&out))?;
    if let Some(from) = &args.from {
        address = Address::of(from);
        chain.require_ahead_of(&mut address).map_err(|error| error.about(text::shown_address(from)))?;
    }
    let place = args.from.as_deref().map_or(out, text::shown_address);
    match Published::fetch_index(&mut address, chain.roots()).map_err(|error| error.about(&place))? {
        Some(index) => {
            if args.from.is_some() {
                require_vouched(&index, chain, args.accept_index.as_deref())?;
            }
            Published::read(address, index).map(Some).map_err(|error| error.about(&place))
        }
        None if args.first_release => Ok(None),
        None => Err(Error::new(
            "no-history",
            format!("{place} holds no catalog, and a build without its history would drop every earlier release"),
            "name the live catalog with --from; if nothing was ever published, give --first-release",
        )),
    }
}

/// Whoever stole a retired key can sign any index with any date, and this build would sign its packages anew.
fn require_vouched(index: &VerifiedIndex, chain: &Chain, accepted: Option<&str>) -> Result<()> {
    let (signer, digest) = (index.seen().signer, Digest::of(&index.signed().bytes));
    if chain.is_release_key(&signer) || accepted.and_then(|text| text.trim().parse().ok()) == Some(digest) {
        return Ok(());
    }
    let message = format!("the index at --from is signed by the retired key {}, which proves nothing now", signer.id());
    let hint = format!("if your last build printed the index {digest}, give that to --accept-index");
    Err(Error::new("retired-signer", message, hint).needs_consent())
}

/// As on a server, the serial that a retired key signed is forgotten: a thief may have raised it out of reach.
pub fn next_serial(published: Option<&Published>, chain: &Chain, now: Timestamp) -> Result<u64> {
    let last = published.map(|published| published.index.seen()).filter(|seen| chain.is_release_key(&seen.signer));
    let after_last = last.map_or(Some(0), |seen| seen.serial.checked_add(1)).ok_or_else(|| {
        let hint = "the release key was stolen: retire it with `aromba-publish rotate`";
        Error::new("serial-exhausted", "the published index has the highest serial that there is", hint)
    })?;
    Ok(now.as_second().unsigned_abs().max(after_last).max(chain.newest().document().min_serial))
}
