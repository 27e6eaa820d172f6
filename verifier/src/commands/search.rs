//! `search`, in the index of the last refresh.

use aromba_catalog::error::Exit;
use aromba_catalog::trust::{Release, VerifiedIndex};
use aromba_catalog::{Listing, Result};
use aromba_io::terminal::{self, BOLD, DIM, GREEN, PLAIN, YELLOW};
use jiff::Timestamp;
use serde_json::json;

use super::Context;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify search backup postgres")]
pub struct Args {
    /// Words that must all appear in a skill's name, kind, description, tags or chores
    words: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let index = stored_index(context)?;
    let found = find(&index, &args.words);
    if found.is_empty() {
        terminal::say("No skill matches.");
    }

    let installed = context.store.installed_names()?;
    let is_installed = |release: &Release| installed.iter().any(|name| name == release.listing.name());
    let is_revoked = |release: &Release| release.revocation(index.revoked()).is_some();
    let summary = |release: &Release| {
        let manifest = &release.listing.manifest;
        json!({
            "name": manifest.name, "version": manifest.version, "kind": manifest.kind, "description": manifest.description,
            "weight": manifest.weight, "needs_pin": release.listing.needs_pin(), "community": release.listing.community,
            "yanked": release.yanked, "revoked": is_revoked(release), "installed": is_installed(release),
        })
    };
    let row = |release: &Release| {
        let (listing, manifest) = (&release.listing, &release.listing.manifest);
        let marks = [
            (listing.needs_pin(), "PIN"),
            (listing.community, "community"),
            (release.yanked.is_some(), "yanked"),
            (is_revoked(release), "revoked"),
        ];
        vec![
            (BOLD, manifest.name.clone()),
            (DIM, manifest.version.to_string()),
            (DIM, manifest.kind.to_string()),
            (
                YELLOW,
                marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| *mark).collect::<Vec<_>>().join(", "),
            ),
            (GREEN, if is_installed(release) { "installed" } else { "" }.into()),
            (PLAIN, manifest.description.clone()),
        ]
    };
    let skills: Vec<_> = if context.json { found.iter().map(summary).collect() } else { Vec::new() };
    context.answer(&json!({ "skills": skills }), |page| {
        page.table(0, &found.iter().map(row).collect::<Vec<_>>());
    })
}

/// The skills that have all these words, the best first.
pub fn find(index: &VerifiedIndex, words: &[String]) -> Vec<Release> {
    let words: Vec<String> = words.iter().flat_map(|words| words.split_whitespace()).map(str::to_lowercase).collect();
    // Most entries are ruled out unparsed. JSON may escape what is not a plain letter or digit, so only those sift.
    let plain: Vec<&String> =
        words.iter().filter(|word| word.bytes().all(|byte| byte.is_ascii_alphanumeric())).collect();
    let sieve = |raw: &str| plain.is_empty() || has_all(&raw.to_ascii_lowercase(), &plain);
    let mut found: Vec<Release> = Vec::new();
    for release in index.releases_where(sieve) {
        match release {
            Ok(release) if words.is_empty() || has_all(&searched_text(&release.listing), &words) => found.push(release),
            Ok(_) => {}
            Err(error) => terminal::warn(error),
        }
    }
    found.sort_by_key(|release| {
        (!words.iter().any(|word| word == release.listing.name()), !has_all(release.listing.name(), &words))
    });
    found
}

/// The index of the last refresh, with a warning if it has run out.
pub fn stored_index(context: &Context) -> Result<VerifiedIndex> {
    let index = context.store.index()?;
    if let Err(stale) = index.require_fresh(Timestamp::now()) {
        terminal::warn(format_args!("{stale}; run `aromba-verify refresh`"));
    }
    Ok(index)
}

fn has_all(text: &str, words: &[impl AsRef<str>]) -> bool {
    words.iter().all(|word| text.contains(word.as_ref()))
}

fn searched_text(listing: &Listing) -> String {
    let manifest = &listing.manifest;
    let kind = manifest.kind.to_string();
    let chores = listing.chores.iter().flat_map(|chore| [&chore.name, &chore.summary]);
    let texts =
        [&manifest.name, &kind, &manifest.description].into_iter().chain(&manifest.tags).chain(&manifest.members);
    texts.chain(chores).map(|text| text.to_lowercase() + "\n").collect()
}
