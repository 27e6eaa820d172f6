//! Sorts the other files of a foreign skill into pages, code and the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use aromba_catalog::limits::{self, NAME_CHARS};
use aromba_catalog::package::{self, Files};
use aromba_catalog::{Result, name};
use aromba_io::{PathContext, files};

use super::find::{Found, has_ending};
use super::manifest::slug;
use crate::formats::links::relink;
use crate::formats::notes::Notes;

const PAGE_ENDINGS: &[&str] = &["md", "markdown", "mdx", "txt"];
const CODE_ENDINGS: &[&str] = &[
    "bash", "bat", "c", "cjs", "cpp", "cs", "go", "ipynb", "java", "js", "jsx", "kt", "lua", "mjs", "php", "pl", "ps1",
    "py", "r", "rb", "rs", "sh", "sql", "swift", "ts", "tsx", "zsh",
];

/// The skill's `knowledge/`: `body` as the page `name`, and each other text as a page beside it.
pub fn gather(found: &Found, name: &str, body: String, notes: &mut Notes) -> Result<Files> {
    let main = found.file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut bytes = body.len() as u64;
    // Each page's new file name and text, by its old path.
    let mut pages = BTreeMap::from([(main, (format!("{name}.md"), body))]);
    let mut taken = BTreeSet::from([name.to_owned()]);
    for relative in &found.others {
        let (path, old) = (found.folder().join(relative), relative.to_string_lossy().into_owned());
        let metadata = path.symlink_metadata().at("read", &path)?;
        if !metadata.is_file() || !is_page(relative) {
            leave_out(found, relative, notes);
            continue;
        }
        bytes += metadata.len();
        package::check_totals(pages.len() + 2, bytes)?;
        match files::read_text(&path, limits::UNPACKED) {
            Ok(text) => {
                let new = format!("{}.md", free_name(relative, &mut taken));
                notes.changed.push(format!("{old} is now knowledge/{new}"));
                pages.insert(old, (new, text));
            }
            Err(error) => notes.left_out.push(error.message),
        }
    }
    let mut files = Files::new();
    for (old, (new, text)) in &pages {
        let relinked = relink(text, old, |path| pages.get(path).map(|(new, _)| new.clone()));
        if relinked != *text {
            notes.changed.push(format!("the links in knowledge/{new} lead to the pages' new names"));
        }
        files.insert(format!("knowledge/{new}"), relinked.into());
    }
    Ok(files)
}

/// Names a file that is not carried over.
pub fn leave_out(found: &Found, relative: &Path, notes: &mut Notes) {
    let (path, shown) = (found.folder().join(relative), relative.display());
    let is_executable = || path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0);
    if path.is_symlink() {
        notes.left_out.push(format!("{shown}, a link"));
    } else if relative.starts_with("scripts")
        || CODE_ENDINGS.iter().any(|ending| has_ending(relative, ending))
        || (relative.extension().is_none() && is_executable())
    {
        notes.code_left_out.push(shown.to_string());
    } else {
        notes.left_out.push(shown.to_string());
    }
}

/// A licence is kept whatever its ending, as its terms may ask.
fn is_page(path: &Path) -> bool {
    let is_licence = ["LICENSE", "LICENCE", "COPYING", "NOTICE"].iter().any(|name| path.ends_with(name));
    // An editor's or a tool's own files are no part of the skill's text.
    let is_private = path.iter().any(|part| part.as_encoded_bytes().starts_with(b".") || part == "node_modules");
    !is_private && (is_licence || PAGE_ENDINGS.iter().any(|ending| has_ending(path, ending)))
}

/// A name for a page that no other has, even on a file system that ignores case.
fn free_name(path: &Path, taken: &mut BTreeSet<String>) -> String {
    let stem = path.strip_prefix("references").unwrap_or(path).with_extension("").to_string_lossy().into_owned();
    let mut stem = if name::is_file_stem(&stem) { stem } else { slug(&stem) };
    stem.truncate(NAME_CHARS - "-2000".len());
    let stem = if stem.is_empty() { "page".into() } else { stem };
    let mut candidates = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
    candidates.find(|candidate| taken.insert(candidate.to_lowercase())).expect("the numbers never end")
}
