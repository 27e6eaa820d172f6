//! A knowledge skill as an Agent Skills folder: `SKILL.md`, and its other pages in `references/`.

use std::collections::BTreeSet;

use aromba_catalog::package::Files;
use aromba_catalog::{Listing, text};

use super::frontmatter::{self, quote};
use super::links::relink;
use super::notes::Notes;

pub const FILE: &str = "SKILL.md";

/// The page that has the skill's name, or its only one.
pub fn main_page(listing: &Listing) -> Option<&str> {
    let pages = &listing.runbooks;
    pages.iter().map(String::as_str).find(|page| *page == listing.name() || pages.len() == 1)
}

pub fn page_text(files: &Files, page: &str) -> String {
    text::tidy(&String::from_utf8_lossy(&files[&format!("knowledge/{page}.md")])).into_owned()
}

pub fn folder(listing: &Listing, files: &Files, notes: &mut Notes) -> Files {
    let main = main_page(listing);
    let pages = BTreeSet::from_iter(listing.runbooks.iter().map(String::as_str));
    let page_at = |path: &str| pages.get(path.strip_suffix(".md")?).copied();
    let mut linked = BTreeSet::new();
    let mut body = match main {
        Some(main) => relink(&page_text(files, main), FILE, |path| {
            let page = page_at(path)?;
            linked.insert(page);
            Some(if page == main { FILE.into() } else { format!("references/{path}") })
        }),
        None => format!("# {}\n\n{}\n", listing.name(), listing.manifest.description),
    };
    let (mut folder, mut unlinked) = (Files::new(), String::new());
    for page in listing.runbooks.iter().filter(|page| Some(page.as_str()) != main) {
        let path = format!("references/{page}.md");
        notes.changed.push(format!("knowledge/{page}.md is now {path}"));
        // An agent opens only the files that SKILL.md names.
        if !linked.contains(page.as_str()) {
            unlinked += &format!("- [{page}]({path})\n");
        }
        let to_main = |path: &str| (main.is_some() && page_at(path) == main).then(|| format!("../{FILE}"));
        folder.insert(path, relink(&page_text(files, page), FILE, to_main).into());
    }
    if !unlinked.is_empty() {
        notes.changed.push(format!("{FILE} ends with a list of the pages that it did not name"));
        body = format!("{}\n\n## Pages\n\n{unlinked}", body.trim_end());
    }
    folder.insert(FILE.into(), frontmatter::join(&frontmatter_lines(listing), &body).into());
    folder
}

/// Only the keys that the specification has, in block style, which is all that the strictest readers take.
pub fn frontmatter_lines(listing: &Listing) -> Vec<String> {
    let manifest = &listing.manifest;
    let line = |key: &str, value: &str| format!("{key}: {}", quote(value));
    let mut lines = vec![line("name", &manifest.name), line("description", &manifest.description)];
    lines.extend(manifest.license.iter().map(|license| line("license", license)));
    lines.extend(["metadata:".into(), line("  version", &manifest.version.to_string())]);
    lines.extend(manifest.homepage.iter().map(|homepage| line("  homepage", homepage)));
    lines
}
