//! One version of a skill or a bundle, as it would be on this server.

use aromba_catalog::manifest::Kind;
use aromba_catalog::trust::{Release, VerifiedIndex};
use aromba_catalog::{Result, changes, words};
use aromba_io::terminal::{Page, RED};
use serde_json::{Value, json};

use crate::consent::offer;
use crate::install::bundle::Bundle;
use crate::store::Store;

/// The offer as JSON, which is the index's entry and what follows from it on this server, and as a page.
pub fn describe(store: &Store, index: &VerifiedIndex, release: &Release) -> Result<(Value, Page)> {
    let listing = &release.listing;
    let mut data = json!(**release);
    data["needs_pin"] = json!(listing.needs_pin());
    let mut page = if listing.manifest.kind == Kind::Bundle {
        let bundle = Bundle::resolve(store, index, listing)?;
        data["sha256"] = json!(bundle.digest());
        data["weight"] = json!(bundle.weight());
        data["plain_words"] = json!(bundle.permissions());
        data["bundle"] = json!(bundle.members);
        bundle.offer()
    } else {
        let sha256 = release.package_ref()?.sha256;
        data["sha256"] = json!(sha256);
        data["plain_words"] = json!(words::permissions(listing));
        offer::skill(listing, sha256)
    };

    let installed = store.record(listing.name())?;
    data["installed"] = json!(installed.as_ref().map(|record| record.version()));
    match installed {
        Some(record) if record.listing != *listing => {
            let changes = changes::between(&record.listing, listing);
            offer::difference(page.end(), &record.listing, &changes);
            data["changes"] = json!(changes);
        }
        Some(_) => {
            page.end().line("This version is installed.");
        }
        None => {}
    }
    if let Err(withdrawn) = index.require_available(release) {
        page.end().put(RED, &withdrawn).end();
        data["withdrawn"] = json!(withdrawn);
    }
    Ok((data, page))
}
