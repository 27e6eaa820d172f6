//! Finds what a declared pattern stands for on this host.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use aromba_cage::{Link, Trace, trace};
use aromba_catalog::Result;
use aromba_catalog::path::name_matches;
use aromba_io::PathContext;

/// A path that a pattern matched.
pub struct Found {
    pub named: PathBuf,
    pub trace: Trace,
    /// Whether every link on the way is part of the host's own layout, as `/var/www -> /data/www` is.
    pub is_direct: bool,
}

/// The matches of a pattern, in order. A path with no `*` is its own match, even if nothing is there.
pub fn find(pattern: &Path) -> Result<Vec<Found>> {
    let fixed: PathBuf = pattern.iter().take_while(|part| !part.as_bytes().contains(&b'*')).collect();
    let start = trace(&fixed).at("follow", &fixed)?;
    let is_layout = start.links.iter().all(is_the_hosts_own);
    if fixed == pattern {
        return Ok(vec![Found { named: fixed, trace: start, is_direct: is_layout }]);
    }
    // A match that cannot be followed, such as a loop of links, is as good as absent.
    let found = expand(pattern).into_iter().filter_map(|named| {
        let trace = trace(&named).ok().filter(|trace| trace.metadata.is_some())?;
        let is_direct =
            is_layout && trace.links.iter().map(|link| &link.at).eq(start.links.iter().map(|link| &link.at));
        Some(Found { named, trace, is_direct })
    });
    Ok(found.collect())
}

/// The paths that exist and match a pattern, in order.
pub fn expand(pattern: &Path) -> Vec<PathBuf> {
    expand_all(&[pattern])
}

/// [`expand`] for each pattern in turn. No folder is listed twice.
pub fn expand_all(patterns: &[impl AsRef<Path>]) -> Vec<PathBuf> {
    let mut listings: BTreeMap<PathBuf, Vec<OsString>> = BTreeMap::new();
    let mut matches_in = |folder: &PathBuf, part: &OsStr| {
        let list = || fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
        let names = listings.entry(folder.clone()).or_insert_with(list).iter();
        Vec::from_iter(
            names.filter(|name| name_matches(part.as_bytes(), name.as_bytes())).map(|name| folder.join(name)),
        )
    };
    let expand_one = |pattern: &Path| {
        let mut paths = vec![PathBuf::new()];
        for part in pattern {
            if part.as_bytes().contains(&b'*') {
                paths = paths.iter().flat_map(|folder| matches_in(folder, part)).collect();
            } else {
                paths.iter_mut().for_each(|path| path.push(part));
            }
        }
        paths.retain(|path| path.symlink_metadata().is_ok());
        paths.sort();
        paths
    };
    patterns.iter().map(AsRef::as_ref).flat_map(expand_one).collect()
}

/// Whether only root or the caller can have put this link where it is.
fn is_the_hosts_own(link: &Link) -> bool {
    const WRITABLE_BY_OTHERS: u32 = 0o022;
    const STICKY: u32 = 0o1000;
    let is_trusted = |uid| uid == 0 || uid == rustix::process::geteuid().as_raw();
    let is_guarded = |folder: fs::Metadata| {
        is_trusted(folder.uid()) && (folder.mode() & WRITABLE_BY_OTHERS == 0 || folder.mode() & STICKY != 0)
    };
    is_trusted(link.metadata.uid())
        && link.metadata.nlink() == 1
        && link.at.ancestors().skip(1).all(|folder| folder.symlink_metadata().is_ok_and(is_guarded))
}

/// Whether no link on the way belongs to a user other than the owner of what it leads to.
pub fn leads_to_its_own(trace: &Trace) -> bool {
    let owner = trace.metadata.as_ref().map(MetadataExt::uid);
    trace.links.iter().all(|link| link.metadata.uid() == 0 || Some(link.metadata.uid()) == owner)
}
