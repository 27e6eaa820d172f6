//! Whatever stops a command, the state is wholly old or wholly new, `verify` is clean, and a rerun succeeds.

mod full_disk;
mod injected;

use std::fs;
use std::process::Command;

use aromba_tests::{Draft, Ran, Tree, World, binary, run, tree};

use crate::copy;

/// A command that is about to change a world.
struct Change {
    world: World,
    program: &'static str,
    args: Vec<String>,
    /// The folder that it writes.
    folder: &'static str,
}

/// What a server shows: its skills with their versions, their files, and the versions on offer.
type State = (Vec<String>, Tree, String);

/// A server that trusts a catalog with the first version. It lies in memory, where hundreds of syncs take no time.
fn published() -> World {
    let world = World::with_keys_below("/dev/shm");
    world.release(&[Draft::simple("alpha").file("lib/dropped.sh", "old=1\n")]);
    world.init("catalog").ok();
    world
}

fn installed() -> World {
    let world = published();
    world.install("alpha");
    world
}

fn second_version() -> Draft {
    Draft::simple("alpha").version("1.0.1").file("lib/added.sh", "new=1\n")
}

impl Change {
    fn on_server(world: World, args: &str) -> Self {
        Self { world, program: "aromba-verify", args: args.split(' ').map(String::from).collect(), folder: "prefix" }
    }

    fn install() -> Self {
        Self::on_server(published(), "install alpha --yes")
    }

    fn update() -> Self {
        let change = Self::refresh();
        change.world.verify(&["refresh"]).ok();
        Self::on_server(change.world, "update --yes")
    }

    fn remove() -> Self {
        Self::on_server(installed(), "remove alpha --yes --purge")
    }

    /// With a new root to walk to.
    fn refresh() -> Self {
        let world = installed();
        world.publish(&["rotate", "--sign-with", "secrets/root.key"]).ok();
        world.release(&[second_version()]);
        Self::on_server(world, "refresh")
    }

    fn build() -> Self {
        let world = published();
        world.publish(&["rotate", "--sign-with", "secrets/root.key"]).ok();
        world.add(&second_version());
        copy(&world.path("prefix"), &world.path("new-server"));
        let args = "build skills --sign-with secrets/release.key --out catalog";
        Self { program: "aromba-publish", folder: "catalog", ..Self::on_server(world, args) }
    }

    /// The command, behind a wrapper such as strace, or `env` for none.
    fn command(&self, wrapper: &[&str]) -> Command {
        let mut command = self.world.command(wrapper[0]);
        // Strace counts each thread's calls apart.
        command.env("RAYON_NUM_THREADS", "1").args(&wrapper[1..]).arg(binary(self.program)).args(&self.args);
        command
    }

    fn state(&self) -> State {
        let world = &self.world;
        if self.folder == "catalog" {
            copy(&world.path("new-server"), &world.path("prefix"));
            world.verify(&["install", "alpha", "--yes"]).ok();
        }
        let verified = world.verify(&["verify", "--json"]).ok().json();
        let skills = verified["skills"].as_array().unwrap().iter().map(|skill| skill.to_string()).collect();
        (skills, tree(&world.path("prefix/opt")), crate::offered(world, "alpha"))
    }

    /// Learns the state before and after an undisturbed run, which goes through `wrapper`.
    fn rehearse(self, wrapper: &[&str]) -> Rehearsed {
        let old = self.state();
        copy(&self.world.path(self.folder), &self.world.path("before"));
        run(&mut self.command(wrapper)).ok();
        let (new, files) = (self.state(), self.lasting_files());
        assert_ne!(old, new);
        Rehearsed { change: self, old, new, files }
    }

    /// The names of what it wrote, but for the signatures, of which each build adds one.
    fn lasting_files(&self) -> Vec<std::path::PathBuf> {
        tree(&self.world.path(self.folder).join("")).into_keys().filter(|path| !path.starts_with("sigs")).collect()
    }
}

struct Rehearsed {
    change: Change,
    old: State,
    new: State,
    files: Vec<std::path::PathBuf>,
}

impl Rehearsed {
    /// Puts back what was there before the command.
    fn reset(&self) {
        let world = &self.change.world;
        let folder = world.path(self.change.folder);
        for entry in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
            fs::remove_dir_all(&entry).or_else(|_| fs::remove_file(&entry)).unwrap();
        }
        run(world.command("cp").args(["-a", "before/."]).arg(folder.join(""))).ok();
    }

    #[track_caller]
    fn assert_old_or_new(&self, disturbed: &Ran) {
        let state = self.change.state();
        let is_whole = state == self.new || (state == self.old && disturbed.code != Some(0));
        assert!(is_whole, "{state:#?} after {disturbed}");
    }

    #[track_caller]
    fn assert_rerun_succeeds(&self, disturbed: &Ran) {
        let rerun = run(&mut self.change.command(&["env"]));
        assert_eq!(rerun.code, Some(0), "{rerun} after {disturbed}");
        assert_eq!(self.change.state(), self.new, "after {disturbed}");
        assert_eq!(self.change.lasting_files(), self.files, "after {disturbed}");
    }
}
