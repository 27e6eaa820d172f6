//! A checkout as a CI runner has it: the scripts, skills and public keys, and nothing that an earlier run left.

use std::path::PathBuf;
use std::process::Command;

use aromba_tests::{World, binary, project, run};
use tempfile::TempDir;

pub struct Checkout<'a> {
    world: &'a World,
    folder: TempDir,
}

impl<'a> Checkout<'a> {
    pub fn of(world: &'a World) -> Self {
        let folder = TempDir::new_in(world.root()).unwrap();
        let parts = [project().join("ci"), project().join("packaging"), world.path("skills"), world.path("keys")];
        run(Command::new("cp").arg("-r").args(parts).arg(folder.path())).ok();
        Self { world, folder }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// A script of `ci/`, with the programs under test and with no key.
    pub fn script(&self, name: &str) -> Command {
        let mut command = self.world.command(self.path("ci").join(name));
        command.env("AROMBA_BINARIES", binary("aromba-publish").parent().unwrap());
        command
    }

    pub fn script_with_key(&self, name: &str) -> Command {
        let mut command = self.script(name);
        command.env("AROMBA_RELEASE_KEY", self.world.read("secrets/release.key"));
        command
    }
}
