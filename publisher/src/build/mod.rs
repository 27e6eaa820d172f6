//! `build`: lint, pack, sign, verify, render, and then replace the index.

mod history;
mod output;
mod release;
mod site;

use std::path::PathBuf;

use aromba_catalog::error::Exit;
use aromba_catalog::index::{self, Index};
use aromba_catalog::trust::{Role, SignedIndex, VerifiedIndex};
use aromba_catalog::{Digest, Error, Listing, Result, limits, text};
use aromba_io::terminal;
use jiff::Timestamp;
use serde::Serialize;

use crate::cli::{Clock, days_after};
use crate::keys::{self, Chain, Signer};
use crate::lint::Report;
use crate::published::{Published, is_publishable};
use crate::sources::{Sources, parse_base_url};
use crate::withdrawn;
pub use output::Output;
use release::{Releaser, Skills};

/// Lint, pack and sign a folder of skills, and render its catalog
///
/// Earlier releases come from what --out holds, or from --from. Run again, it renews the expiry and rewrites only
/// what changed. In CI, put the key file's text in AROMBA_RELEASE_KEY and its password in AROMBA_KEY_PASSWORD.
#[derive(clap::Args)]
#[command(after_help = "Example:
  aromba-publish build skills --sign-with ~/secrets/release.key --out catalog --first-release
  aromba-publish build skills --out catalog --from https://aro.mba/skills/")]
pub struct Args {
    /// The folder of skills
    #[arg(value_name = "SKILLS")]
    pub skills: PathBuf,
    /// The keys folder
    #[arg(long, value_name = "DIR", default_value = "keys")]
    pub keys: PathBuf,
    /// The secret release key [default: the text in AROMBA_RELEASE_KEY]
    #[arg(long, value_name = "FILE")]
    pub sign_with: Option<PathBuf>,
    /// The folder to write the catalog to
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Take earlier releases from this catalog, an address or a folder
    #[arg(long, value_name = "CATALOG")]
    pub from: Option<String>,
    /// Go on if nothing was published yet
    #[arg(long)]
    pub first_release: bool,
    /// Vouch for the index at --from, when the key that signed it has since been retired
    #[arg(long, value_name = "SHA256", env = "AROMBA_ACCEPT_INDEX")]
    pub accept_index: Option<String>,
    /// The address that the catalog will have, in place of the one in catalog.toml
    #[arg(long, value_name = "URL", value_parser = parse_base_url)]
    pub base_url: Option<String>,
    #[command(flatten)]
    pub clock: Clock,
}

#[derive(Serialize)]
pub struct Built {
    pub fingerprint: Digest,
    index_sha256: Digest,
    serial: u64,
    expires: Timestamp,
    skills: usize,
    /// "nginx 1.1.0" for each version that is new.
    released: Vec<String>,
    files_written: usize,
    warnings: Vec<String>,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let chain = Chain::read(&args.keys)?;
    args.sign_with.iter().try_for_each(|key| keys::require_outside(key, &args.out))?;
    keys::require_outside(&args.skills, &args.out)
        .map_err(|error| Error::new("out-holds-sources", error.message, "give --out a folder of its own"))?;
    let output = Output::open(&args.out)?;
    let (published, sources) = rayon::join(
        || history::read(args, &chain),
        || Sources::read_without_suspicion(std::slice::from_ref(&args.skills)),
    );
    let (published, mut sources) = (published?, sources?);
    published.iter().try_for_each(|published| published.judge(&mut sources))?;
    // A published version can no longer change, and was warned of when it was new.
    let is_new =
        |listing: &Listing| published.as_ref().and_then(|all| all.skills.get(listing.name())?.find(listing)).is_none();
    sources.warn_of_suspect_text(is_new);
    withdrawn::judge(&mut sources, published.as_ref());
    if args.base_url.is_some() {
        sources.settings.base_url = args.base_url.clone();
    }
    let report = Report::of(&sources);
    if let Some(exit) = report.gate(json) {
        return Ok(exit);
    }
    let signer = Signer::for_release(args.sign_with.as_deref())?;
    let built = publish(&sources, published.as_ref(), &chain, &signer, output, args.clock.now())?;
    if json {
        let mut document = serde_json::json!(built);
        document["problems"] = report.problems();
        terminal::print_json(&document);
    } else {
        built.tell(args);
    }
    // The process is about to end, which frees a large catalog sooner than dropping it piece by piece.
    std::mem::forget((sources, published));
    Ok(Exit::Done)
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
    let verified = VerifiedIndex::verify(root, SignedIndex { bytes, signature, etag: None }, None)?;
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
    let names: std::collections::BTreeSet<&str> = sources.listed().map(|(listing, _)| listing.name()).collect();
    let gone = published.iter().flat_map(|published| &published.skills);
    let gone = gone.filter(|(name, versions)| versions.offered.is_some() && !names.contains(name.as_str()));
    warnings.extend(gone.map(|(name, _)| format!("{name} has no folder, so it is no longer offered")));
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
    fn tell(&self, args: &Args) {
        self.warnings.iter().for_each(terminal::warn);
        match self.released.len() {
            0..=40 => self.released.iter().for_each(|version| terminal::done("Released", version)),
            many => terminal::done("Released", format_args!("{many} versions")),
        }
        let (skills, written) = (text::count(self.skills, "skill"), text::count(self.files_written, "file"));
        terminal::done("Built", format_args!("{skills} in {}, {written} written", args.out.display()));
        terminal::say(format_args!("  fingerprint  {}", self.fingerprint));
        terminal::say(format_args!("  index        {}", self.index_sha256));
        terminal::say(format_args!("  expires      {}", self.expires));
    }
}
