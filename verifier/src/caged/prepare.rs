//! The folders that must exist on the host before a chore starts.

use std::fs;
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::Path;

use aromba_cage::Identity;
use aromba_catalog::Result;
use aromba_io::{PathContext, files};
use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;
use walkdir::WalkDir;

use super::{Job, Place, Program};

pub const HOME_IN_STATE: &str = "home";

pub fn folders(job: &Job, identity: Identity) -> Result<()> {
    for (path, _) in job.view.write.iter().filter(|(_, place)| **place == Place::Missing) {
        create_write_path(path, 0o700).at("create", path)?;
    }
    match job.program {
        Program::Chore { state, .. } => hand_over_state(state, identity.ids()),
        Program::Tool { .. } | Program::Capability { .. } => Ok(()),
    }
}

/// Follows no link, since one may have been planted after the path was judged.
fn create_write_path(path: &Path, mode: u32) -> Result<(), Errno> {
    let (parent, name) = path.parent().zip(path.file_name()).ok_or(Errno::NOENT)?;
    let open_parent = || {
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        rustix::fs::openat2(CWD, parent, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
    };
    let parent = match open_parent() {
        Err(Errno::NOENT) => create_write_path(parent, 0o755).and_then(|()| open_parent()),
        opened => opened,
    }?;
    rustix::fs::mkdirat(parent, name, mode.into())
        .or_else(|errno| if errno == Errno::EXIST { Ok(()) } else { Err(errno) })
}

/// A chore's user changes with an update, or when its folder gets another owner.
fn hand_over_state(state: &Path, (uid, gid): (u32, u32)) -> Result<()> {
    let home = state.join(HOME_IN_STATE);
    let is_theirs = |path: &Path| path.symlink_metadata().is_ok_and(|found| found.uid() == uid);
    if is_theirs(state) && is_theirs(&home) {
        return Ok(());
    }
    files::make_folder(state, 0o700)?;
    // A chore without a home can still run, as on a full disk.
    let _ = fs::create_dir(&home);
    for entry in WalkDir::new(state).contents_first(true) {
        let entry = entry.at("list", state)?;
        lchown(entry.path(), Some(uid), Some(gid)).at("hand over", entry.path())?;
    }
    Ok(())
}
