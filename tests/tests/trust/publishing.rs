//! A server that meets a catalog in the middle of a release.

use std::fs;
use std::path::PathBuf;

use aromba_tests::{Draft, World, binary, require, run, tree, write};

use crate::{copy, hosted, offered, pinned};

/// Builds, and gives the files that changed in the order in which the build brought them into place.
fn files_in_order_of_writing(world: &World) -> Vec<PathBuf> {
    let before = tree(&world.path("catalog"));
    let mut strace = world.command("strace");
    strace.args(["-f", "-o", "trace", "-s", "999", "-e", "trace=openat,/^rename"]).arg(binary("aromba-publish"));
    run(strace.args(["build", "skills", "--sign-with", "secrets/release.key", "--out", "catalog"])).ok();
    let trace = world.read("trace");
    let writes: Vec<&str> = trace.lines().filter(|line| line.contains("O_CREAT") || line.contains("rename")).collect();
    let mut changed = tree(&world.path("catalog"));
    changed.retain(|path, digest| before.get(path) != Some(digest));
    let mut changed: Vec<PathBuf> = changed.into_keys().collect();
    changed.sort_by_key(|path| writes.iter().rposition(|line| line.contains(&format!("catalog/{}\"", path.display()))));
    changed
}

#[test]
fn after_each_single_file_of_a_release_a_server_gets_the_old_catalog_or_the_new() {
    require!("strace");
    let world = pinned();
    copy(&world.path("catalog"), &world.path("live"));
    world.verify(&["config", "catalog", "live"]).ok();
    world.publish(&["rotate", "--sign-with", "secrets/root.key"]).ok();
    world.add(&Draft::simple("alpha").version("1.0.1"));

    let mut versions = Vec::new();
    for file in files_in_order_of_writing(&world) {
        write(world.path("live").join(&file), fs::read(world.path("catalog").join(&file)).unwrap());
        world.verify(&["install", "alpha", "--yes"]).ok();
        versions.push(offered(&world, "alpha"));
    }
    assert_eq!(versions.pop().unwrap(), "1.0.1");
    assert!(versions.len() > 5 && versions.iter().all(|version| version == "1.0.0"), "{versions:?}");
}

#[test]
fn an_install_from_one_index_goes_through_while_the_next_appears() {
    let (world, host) = hosted();
    let held = fs::read(world.path("catalog/index.json")).unwrap();
    world.release(&[Draft::simple("alpha").version("1.0.1")]);
    host.on("index.json", move |_, _| aromba_tests::Answer::new(200, held.clone()));
    world.verify(&["install", "alpha", "--yes"]).ok().says("Installed alpha 1.0.0");
}

#[test]
fn an_update_that_drops_a_file_leaves_the_package_no_more_and_no_less() {
    let world = World::installed(&[Draft::simple("alpha").file("lib/dropped.sh", "old=1\n")]);
    world.release(&[Draft::simple("alpha").version("1.0.1")]);
    world.verify(&["update", "--yes"]).ok();
    assert_eq!(tree(&world.path("prefix/opt/aromba/skills/alpha")), tree(&world.path("skills/alpha")));
    assert!(!world.path("prefix/opt/aromba/skills/alpha/lib").exists());
}
