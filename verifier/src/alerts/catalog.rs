//! What the catalog itself can give cause for: a revoked skill, and an index that has gone stale.

use aromba_catalog::Result;
use jiff::Timestamp;

use super::{Board, Concern, Kind};
use crate::store::{Locked, Store};

const SUBJECT: &str = "catalog";

/// Worked out afresh from the stored head.
pub fn catalog_concerns(store: &Store) -> Result<Vec<Concern>> {
    let head = store.head()?;
    let mut concerns = Vec::new();
    for (record, revocation) in store.revoked_skills(&head)? {
        let name = &revocation.name;
        let text = format!(
            "{} is revoked, and no longer runs: {}. Run `aromba-verify update {name}`, or remove it.",
            record.listing,
            revocation.reason.trim_end_matches('.')
        );
        concerns.push(Concern::new(Kind::Alert, SUBJECT, &format!("revoked:{name}"), text));
    }
    if head.expires < Timestamp::now() {
        let text = format!(
            "The catalog's index went stale on {}, so a revocation would not reach this server. \
             `aromba-verify refresh` says why.",
            head.expires.strftime("%F")
        );
        concerns.push(Concern { since: head.expires, ..Concern::new(Kind::Alert, SUBJECT, "stale", text) });
    }
    let open = Board::of_catalog(store).open().unwrap_or_default();
    let earliest = |concern: Concern| match open.iter().find(|earlier| earlier.is(&concern)) {
        Some(earlier) => Concern { since: earlier.since, ..concern },
        None => concern,
    };
    Ok(concerns.into_iter().map(earliest).collect())
}

/// Tells the owner of those that began or cleared.
pub fn review_catalog(store: &Locked) -> Result<super::outbox::Posted> {
    Ok(Board::of_catalog(store).update(catalog_concerns(store)?, |_| true))
}
