//! `$AROMBA_STATE`: one folder for a chore, or one for each of its targets.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use aromba_catalog::{Digest, Error, Result, limits, text};
use aromba_io::files;
use tempfile::TempDir;

use super::Run;
use crate::caged::{HOME_IN_STATE, View};
use crate::store::room;

pub struct State {
    pub folder: PathBuf,
    /// In memory, when the disk has no room for the first run's folder.
    stand_in: Option<TempDir>,
}

/// A target's lies beside the chore's own and not inside, where the chore could have left a link.
fn folder_for(run: &Run, view: &View) -> PathBuf {
    let own = run.store.state(run.skill.record.name()).join(&run.chore.name);
    let digest = view.target.as_ref().map(|target| Digest::of(target.folder.as_os_str().as_bytes()));
    digest.map_or_else(|| own.clone(), |digest| own.with_extension(format!("{digest:.16}")))
}

impl State {
    pub fn of(run: &Run, view: &View) -> Result<Self> {
        let folder = folder_for(run, view);
        match files::make_folder(&folder, 0o700) {
            Err(error) if error.code == "disk-full" => {
                let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
                let stand_in = tempfile::Builder::new().permissions(private).tempdir_in("/dev/shm").or(Err(error))?;
                Ok(Self { folder: stand_in.path().join("state"), stand_in: Some(stand_in) })
            }
            made => made.map(|()| Self { folder, stand_in: None }),
        }
    }

    /// Past the cap, the caches in its `HOME` go first. If that is not enough all goes, and the run has failed.
    pub fn hold_to_cap(self, notes: &mut Vec<String>) -> Result<()> {
        notes.extend(self.stand_in.as_ref().map(|_| "the disk is full, so its state was not kept".into()));
        if !room::holds_more_than(&self.folder, limits::STATE_BYTES) {
            return Ok(());
        }
        let cap = text::size(limits::STATE_BYTES);
        files::remove(&self.folder.join(HOME_IN_STATE))?;
        if !room::holds_more_than(&self.folder, limits::STATE_BYTES) {
            notes.push(format!("its state had passed {cap}, so its HOME was emptied"));
            return Ok(());
        }
        files::remove(&self.folder)?;
        Err(Error::new(
            "state-too-large",
            format!("its state passed {cap}, and was emptied"),
            "tell the skill's author",
        ))
    }
}

/// Removes the state of targets that are long gone. Trouble here is no failure of the run.
pub fn sweep(run: &Run, views: &[View]) {
    let in_use: Vec<PathBuf> = views.iter().map(|view| folder_for(run, view)).collect();
    for folder in files::paths_in(&run.store.state(run.skill.record.name())).unwrap_or_default() {
        if in_use.contains(&folder) {
            let _ = std::fs::File::open(&folder).and_then(|open| open.set_modified(std::time::SystemTime::now()));
        } else if folder.file_stem() == Some(run.chore.name.as_ref())
            && files::is_older_than(&folder, limits::STATE_AGE)
        {
            let _ = files::remove(&folder);
        }
    }
}
