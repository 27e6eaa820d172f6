//! A temporary folder that goes however this process ends.

use std::env;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use aromba_catalog::Result;
use aromba_io::PathContext;
use rustix::io::{FdFlags, fcntl_setfd};
use tempfile::TempDir;

pub struct Scratch {
    folder: TempDir,
    /// Removes the folder once its input closes, as a signal runs no destructor of ours.
    sweeper: Child,
}

impl Scratch {
    pub fn new(prefix: &str) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix(prefix).permissions(Permissions::from_mode(0o755)).tempdir();
        let folder = folder.at("create a folder in", env::temp_dir())?;
        let mut sweeper = Command::new("/bin/sh");
        sweeper.args(["-c", r#"read -r _; command -p rm -rf -- "$0""#]).arg(folder.path());
        // In a group of its own, Ctrl-C does not reach it.
        sweeper.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let sweeper = sweeper.spawn().at("run", "/bin/sh")?;
        // The programs that we start hold its input open too, so it waits for the last that could write there.
        sweeper.stdin.iter().try_for_each(|input| fcntl_setfd(input, FdFlags::empty())).at("run", "/bin/sh")?;
        Ok(Self { folder, sweeper })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = self.sweeper.kill().and_then(|()| self.sweeper.wait());
    }
}
