//! The folders that a chore with `each` runs once for.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use aromba_cage::{Link, Trace, trace};
use aromba_catalog::chore::Each;
use aromba_catalog::params::Values;
use aromba_catalog::{Error, Result};
use aromba_io::PathContext;

use super::accounts::{self, Account};
use super::{Sight, View, Why, declared, fences};

#[derive(Clone, Debug)]
pub struct Target {
    /// Where the folder really lies: `$AROMBA_TARGET`.
    pub folder: PathBuf,
    pub uid: u32,
    pub gid: u32,
    pub(super) links: Vec<Link>,
}

/// Each folder once, in order. `view` is the chore's.
///
/// What a pattern matches and cannot be used is passed over. A folder that the owner named must be usable.
pub fn targets(each: &Each, params: &Values, view: &View) -> Result<Vec<Target>> {
    let accounts = accounts::accounts()?;
    let mut targets: Vec<Target> = match each {
        Each::Pattern(pattern) => {
            let found = declared::find(pattern.as_ref())?.into_iter();
            found.filter_map(|found| target(&found.named, found.trace, view, &accounts).ok()).collect()
        }
        Each::Param(name) => {
            let named = params.get(name).into_iter().flatten().map(Path::new);
            named.map(|path| target(path, trace(path).at("follow", path)?, view, &accounts)).collect::<Result<_>>()?
        }
    };
    let mut seen = BTreeSet::new();
    targets.retain(|target| seen.insert(target.folder.clone()));
    Ok(targets)
}

fn target(named: &Path, trace: Trace, view: &View, accounts: &[Account]) -> Result<Target> {
    let hint = "name another folder with `aromba-verify chore set`";
    let Some(folder) = trace.metadata.as_ref().filter(|found| found.is_dir()) else {
        return Err(Error::new("missing-folder", format!("there is no folder {}", named.display()), hint));
    };
    let refusal = match view.sight_of_real(&trace.real) {
        Sight::Hidden(_, why) => Some(why),
        Sight::Undeclared => Some(view.hidden.get(named).copied().unwrap_or(Why::LinkLeadsOut)),
        Sight::Readable(_) | Sight::Writable(_) => {
            (!declared::leads_to_its_own(&trace) || fences::forbids_passing(&trace.links)).then_some(Why::LinkLeadsOut)
        }
    };
    if let Some(why) = refusal {
        return Err(Error::new("hidden-folder", format!("{} cannot be used: {why}", named.display()), hint));
    }
    // The folder's group may be one that its owner is not in.
    let gid = accounts.iter().find(|account| account.uid == folder.uid()).map_or(folder.gid(), |account| account.gid);
    Ok(Target { uid: folder.uid(), gid, folder: trace.real, links: trace.links })
}
