//! A file system that is really full, and then has room for a page more each time.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Stdio};

use aromba_tests::{World, require, run};

use super::Change;

const PAGE: u64 = 4096;

/// A small tmpfs that one process holds in a mount namespace of its own, so that none is left behind.
struct Disk(Child);

impl Disk {
    /// The world's `folder` becomes a link to an empty one on the new disk.
    fn under(world: &World, folder: &str) -> Self {
        let script = "mkdir disk && mount -t tmpfs -o size=2m none disk && cd disk && mkdir folder && echo && exec cat";
        let mut unshare = world.command("unshare");
        unshare.args(["--mount", "sh", "-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut disk = Self(unshare.spawn().unwrap());
        disk.0.stdout.as_mut().unwrap().read_exact(&mut [0]).expect("the disk is mounted");
        fs::remove_dir_all(world.path(folder)).unwrap();
        std::os::unix::fs::symlink(disk.path("folder"), world.path(folder)).unwrap();
        disk
    }

    fn path(&self, name: &str) -> impl AsRef<Path> {
        format!("/proc/{}/cwd/{name}", self.0.id())
    }

    fn fill_but_for(&self, pages: u64) {
        let mut ballast = File::create(self.path("ballast")).unwrap();
        assert_eq!(io::copy(&mut io::repeat(1), &mut ballast).unwrap_err().kind(), io::ErrorKind::StorageFull);
        ballast.set_len(ballast.metadata().unwrap().len() - pages * PAGE).unwrap();
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.0.wait();
    }
}

/// Gives how often the disk was too full.
fn refusals_until_there_is_room(change: Change) -> u64 {
    let rehearsed = change.rehearse(&["env"]);
    let disk = Disk::under(&rehearsed.change.world, rehearsed.change.folder);
    let has_room = |pages: &u64| {
        rehearsed.reset();
        disk.fill_but_for(*pages);
        let cramped = run(rehearsed.change.command(&["env"]).arg("--json"));
        rehearsed.assert_old_or_new(&cramped);
        fs::remove_file(disk.path("ballast")).unwrap();
        rehearsed.assert_rerun_succeeds(&cramped);
        cramped.code == Some(0) || cramped.refused("disk-full").code == Some(0)
    };
    (0..).find(has_room).unwrap()
}

#[test]
fn on_a_full_disk_each_command_says_so_and_leaves_a_whole_state() {
    require!("root", "unshare");
    for change in [Change::install, Change::update, Change::refresh, Change::build] {
        assert!(refusals_until_there_is_room(change()) > 0);
    }
}

#[test]
fn remove_needs_no_free_space() {
    require!("root", "unshare");
    assert_eq!(refusals_until_there_is_room(Change::remove()), 0);
}

#[test]
fn a_command_with_nothing_to_install_still_fails_if_its_refresh_cannot_be_kept() {
    require!("root", "unshare");
    let world = super::published();
    world.release(&[super::second_version()]);
    crate::copy(&world.path("prefix"), &world.path("before"));
    let disk = Disk::under(&world, "prefix");
    run(world.command("cp").args(["-a", "before/.", "prefix/"])).ok();
    disk.fill_but_for(0);
    world.refuses(&["update"], "disk-full");
    world.refuses(&["install", "--repair"], "disk-full");
}
