//! Finds skills by words.

use aromba_catalog::Listing;
use aromba_catalog::trust::{Release, VerifiedIndex};
use aromba_io::terminal;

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
