//! `check`: is a deployed catalog whole, and will it stay valid?

use aromba_catalog::error::Exit;
use aromba_catalog::trust::{Fetched, Release, Source, VerifiedIndex, VerifiedPackage};
use aromba_catalog::{Digest, Error, Result, index, limits, text};
use aromba_io::terminal;
use jiff::Timestamp;
use rayon::prelude::*;
use serde_json::json;

use crate::address::Address;
use crate::cli::{Clock, days_after};
use crate::formats::well_known;
use crate::published::Published;

/// Fetch and verify every file of a deployed catalog
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  aromba-publish check https://aro.mba/skills/ --trust FINGERPRINT --expires-within 14"
)]
pub struct Args {
    /// The catalog's address or folder
    pub catalog: String,
    /// The catalog's fingerprint: the SHA-256 of its root/1.json
    #[arg(long, value_name = "FINGERPRINT")]
    trust: Digest,
    /// Fail if the index or the root expires this soon
    #[arg(long, value_name = "DAYS", default_value_t = 0)]
    expires_within: u32,
    #[command(flatten)]
    clock: Clock,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let mut address = Address::of(&args.catalog);
    let index = VerifiedIndex::fetch(&mut address, args.trust)?;
    let published = Published::read(address, index)?;
    let (index, root) = (&published.index, published.index.root().document());
    let releases = Vec::from_iter(published.skills.values().flat_map(|versions| versions.all()));
    let offered = Vec::from_iter(published.skills.values().filter_map(|versions| versions.offered.as_ref()));
    let pages = offered.iter().map(|release| format!("{}/index.html", release.listing.name()));
    let pages = Vec::from_iter(["index.html".to_owned()].into_iter().chain(pages));

    let mut results = vec![signature_beside(&published, index::FILE, &index.signed().signature)];
    results.par_extend(releases.par_iter().map(|release| package(&published, release)));
    results.par_extend(pages.par_iter().map(|path| page(&published, path)));
    results.push(well_known::check(&published.address, index));
    results.push(expiry(index, args.clock.now(), args.expires_within));
    let failures = Vec::from_iter(results.into_iter().filter_map(Result::err));

    let packages = releases.iter().filter(|release| release.package.is_some()).count();
    if json {
        let mut report = json!({ "fingerprint": args.trust, "root": root.version, "root_expires": root.expires,
            "index_sha256": published.index_sha256, "serial": index.seen().serial,
            "expires": index.expires(), "skills": offered.len(), "packages": packages, "failures": failures });
        failures.first().iter().for_each(|first| report["error"] = json!(first));
        terminal::print_json(&report);
    } else if failures.is_empty() {
        let (skills, packages) = (text::count(offered.len(), "skill"), text::count(packages, "package"));
        terminal::done("Verified", format_args!("{skills} and {packages}, at serial {}", index.seen().serial));
        terminal::say(format_args!(
            "The index expires at {}, and root {} at {}",
            index.expires(),
            root.version,
            root.expires
        ));
    } else {
        failures.iter().for_each(terminal::say_error);
    }
    Ok(if failures.is_empty() { Exit::Done } else { Exit::Failed })
}

fn package(published: &Published, release: &Release) -> Result<()> {
    let Some(reference) = &release.package else { return Ok(()) };
    let source = &mut published.address.clone();
    let offered = published.skills[release.listing.name()].offered.as_ref();
    // The rules may have tightened since an earlier version came out, and nothing can mend that one.
    if offered.is_some_and(|offered| offered.package == release.package) {
        VerifiedPackage::fetch(source, &published.index, release)?;
    } else {
        release.fetch_signed(source, &published.index)?;
    }
    signature_beside(published, &reference.url, &reference.signature)
}

/// The copy that people check by hand must be the one that was verified.
fn signature_beside(published: &Published, path: &str, verified: &str) -> Result<()> {
    let (source, path): (&mut dyn Source, _) = (&mut published.address.clone(), format!("{path}.minisig"));
    if *source.required(&path, limits::SIGNATURE)? == *verified.as_bytes() {
        return Ok(());
    }
    let message = format!("{path} is not the signature that goes with this index");
    Err(Error::new("signature-stale", message, "upload it again, or wait for the host's cache"))
}

fn page(published: &Published, path: &str) -> Result<()> {
    match published.address.clone().fetch(path, limits::PAGE, None)? {
        Fetched::Body { body, .. } if !body.is_empty() => Ok(()),
        _ => Err(Error::new("page-missing", format!("the site has no {path}"), "upload the whole output folder")),
    }
}

fn expiry(index: &VerifiedIndex, now: Timestamp, days: u32) -> Result<()> {
    index.require_fresh(now)?;
    let dates = [
        ("root-expires-soon", "root", index.root().document().expires, "renew it with `aromba-publish rotate`"),
        ("index-expires-soon", "index", index.expires(), "build and deploy again"),
    ];
    match dates.into_iter().find(|(_, _, expires, _)| *expires <= days_after(now, days)) {
        Some((code, what, expires, hint)) => Err(Error::new(code, format!("the {what} expires at {expires}"), hint)),
        None => Ok(()),
    }
}
