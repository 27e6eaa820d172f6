//! Skills that a build would stop offering. A wrong path looks just like folders that were deleted.

use std::collections::BTreeSet;
use std::path::Path;

use aromba_catalog::{Error, Result, text};

use crate::published::{Published, is_publishable};
use crate::sources::Sources;

/// Those that are on offer, and have no folder.
pub fn names<'a>(sources: &Sources, published: Option<&'a Published>) -> Vec<&'a str> {
    let present: BTreeSet<&str> = sources.listed().map(|(listing, _)| listing.name()).collect();
    let offered = published.iter().flat_map(|published| &published.skills).filter(|(_, one)| one.offered.is_some());
    offered.map(|(name, _)| name.as_str()).filter(|name| !present.contains(name)).collect()
}

pub fn require_right_folder(path: &Path, sources: &Sources, published: Option<&Published>) -> Result<()> {
    let (dropped, path) = (names(sources, published), path.display());
    let offers_none = !sources.listed().any(|(listing, _)| is_publishable(listing));
    if sources.skills.is_empty() || (offers_none && !dropped.is_empty()) {
        let hint = "name the folder of skills; to retire the last one, yank it";
        return Err(Error::new("no-skills", format!("there is no skill to publish in {path}"), hint));
    }
    if sources.is_part && !dropped.is_empty() {
        let message = format!("a build of {path} alone would withdraw {}", text::list(&dropped));
        return Err(Error::new("part-of-the-skills", message, "name the folder that holds all the skills"));
    }
    Ok(())
}
