//! Puts a converted skill in place, whole, and never over something else.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use aromba_catalog::package::Files;
use aromba_catalog::{Error, Result};
use aromba_io::{PathContext, durable, files};

pub fn write_folder(target: &Path, contents: &Files) -> Result<()> {
    if is_written(target, || contents.iter().all(|(path, bytes)| files::holds(&target.join(path), bytes)))? {
        return Ok(());
    }
    let unfinished = tempfile::Builder::new()
        .prefix(durable::UNFINISHED)
        .permissions(Permissions::from_mode(0o755))
        .tempdir_in(durable::folder_of(target))
        .at("write", target)?;
    for (path, bytes) in contents {
        let path = unfinished.path().join(path);
        files::make_folder(durable::folder_of(&path), 0o755)?;
        fs::write(&path, bytes).at("write", target)?;
    }
    fs::rename(&unfinished, target).at("write", target)
}

pub fn write_file(target: &Path, bytes: &[u8]) -> Result<()> {
    if is_written(target, || files::holds(target, bytes))? { Ok(()) } else { durable::create(target, 0o644, bytes) }
}

/// Whether an earlier run has left the same thing there. Anything else in the way is refused.
fn is_written(target: &Path, is_same: impl Fn() -> bool) -> Result<bool> {
    files::make_folder(durable::folder_of(target), 0o755)?;
    match target.symlink_metadata() {
        Err(_) => Ok(false),
        Ok(_) if is_same() => Ok(true),
        Ok(_) => Err(Error::new(
            "output-exists",
            format!("{} exists, and holds something else", target.display()),
            "remove it, or choose another --out",
        )),
    }
}
