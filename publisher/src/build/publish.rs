//! From linted sources to a catalog on disk, for `build` and `try`.

use std::path::Path;

use aromba_catalog::index::{self, Index};
use aromba_catalog::trust::{Role, SignedIndex, VerifiedIndex};
use aromba_catalog::{Digest, Error, Result, limits, text};
use aromba_io::terminal;
use jiff::Timestamp;
use serde::Serialize;

use super::release::{Releaser, Skills};
use super::{Output, dropped, history, site};
use crate::cli::days_after;
use crate::keys::{Chain, Signer};
use crate::published::{Published, is_publishable};
use crate::sources::Sources;
use crate::withdrawn;

#[derive(Serialize)]
pub struct Built {
    fingerprint: Digest,
    index_sha256: Digest,
    serial: u64,
    expires: Timestamp,
    skills: usize,
    /// "nginx 1.1.0" for each version that is new.
    released: Vec<String>,
    files_written: usize,
    warnings: Vec<String>,
}

/// Makes `output` the catalog of these skills. Until its last step, clients see the catalog that was there.
pub fn publish(
    sources: &Sources,
    published: Option<&Published>,
    chain: &Chain,
    signer: &Signer,
    mut output: Output,
    now: Timestamp,
) -> Result<Built> {
    let root = chain.newest();
    chain.require_release_key(signer.public())?;
    root.require_fresh(now).map_err(|error| Error { hint: "renew it with `aromba-publish rotate`".into(), ..error })?;
    let serial = history::next_serial(published, chain, now)?;
    let mut warnings = warnings(sources, published, chain, now);

    output.begin()?;
    let releaser = Releaser { sources, published, signer, catalog: root.fingerprint(), output: &output, now };
    let Skills { offered, removed, revoked, fresh } = releaser.release_all()?;
    warnings.extend(withdrawn::still_offered(&offered, &revoked));
    let index = Index {
        format: index::FORMAT,
        catalog: root.fingerprint(),
        root: root.document().version,
        serial,
        published: now,
        expires: days_after(now, sources.settings.valid_days),
        skills: offered,
        revoked,
        removed,
    };
    let bytes = serde_json::to_vec(&index).expect("an index has string keys");
    limits::INDEX.check(bytes.len() as u64)?;
    let signature = signer.sign(&bytes, Role::Index { catalog: index.catalog, serial: index.serial });
    let verified = VerifiedIndex::verify(root, SignedIndex { bytes: bytes.into(), signature, etag: None }, None)?;
    site::render(sources, published, chain, &verified, &output)?;

    let files_written = output.commit(chain, verified.signed())?;
    Ok(Built {
        fingerprint: index.catalog,
        index_sha256: Digest::of(&verified.signed().bytes),
        serial: index.serial,
        expires: index.expires,
        skills: index.skills.len(),
        released: fresh,
        files_written,
        warnings,
    })
}

fn warnings(sources: &Sources, published: Option<&Published>, chain: &Chain, now: Timestamp) -> Vec<String> {
    let unpinned = sources.listed().filter(|(listing, _)| !is_publishable(listing));
    let mut warnings: Vec<String> =
        unpinned.map(|(listing, _)| format!("{listing} is left out: its files have no digests yet")).collect();
    let gone = dropped::names(sources, published).into_iter();
    warnings.extend(gone.map(|name| format!("{name} has no folder, so it is no longer offered")));
    if chain.has_pending() {
        warnings.push(format!("root {} is still waiting for signatures", chain.roots().len() + 1));
    }
    let expires = chain.newest().document().expires;
    if expires < days_after(now, 90) {
        warnings.push(format!("the root expires at {expires}; renew it with `aromba-publish rotate`"));
    }
    warnings
}

impl Built {
    pub(super) fn tell(&self, out: &Path) {
        self.warnings.iter().for_each(terminal::warn);
        match self.released.len() {
            0..=40 => self.released.iter().for_each(|version| terminal::done("Released", version)),
            many => terminal::done("Released", format_args!("{many} versions")),
        }
        let (skills, written) = (text::count(self.skills, "skill"), text::count(self.files_written, "file"));
        terminal::done("Built", format_args!("{skills} in {}, {written} written", out.display()));
        terminal::say(format_args!("  fingerprint  {}", self.fingerprint));
        terminal::say(format_args!("  index        {}", self.index_sha256));
        terminal::say(format_args!("  expires      {}", self.expires));
    }
}
