//! The commands in the manual do what it says.

use std::fs;

use aromba_tests::{Draft, World, code_blocks, tree, write};

use crate::Maintainer;

/// Follows a guide that makes its own keys. Passwords have tests of their own, and are slow.
fn follow_from_scratch(world: &World, page: &str) {
    fs::remove_dir_all(world.path("keys")).unwrap();
    world.follow(page, &[("aromba-publish keygen", "aromba-publish keygen --no-password")]).ok();
}

#[test]
fn the_authors_guide_makes_a_skill_that_alerts_and_is_healthy() {
    let ran = World::with_keys().follow("docs/author.md", &[]).ok();
    ran.says("No report in /var/tmp/reports.").says("Recent reports: 1").says("Linted 1 skill with no problem");
}

#[test]
fn the_maintainers_guide_ends_with_a_version_revoked_and_the_one_before_on_offer() {
    let world = World::with_keys();
    write(world.path("catalog/Cargo.toml"), "");
    write(world.path("skills/catalog.toml"), "title = 'Official'");
    let checkout = || ["catalog", "skills"].map(|folder| tree(&world.path(folder)));
    let before = checkout();
    follow_from_scratch(&world, "docs/maintainer.md");
    assert_eq!(checkout(), before);

    let index = world.read_json("dist/catalog/index.json");
    assert_eq!([&index["skills"][0]["version"], &index["revoked"][0]["version"]], ["0.1.0", "0.2.0"]);
    world.check("dist/catalog", &[]).ok();
}

#[test]
fn the_guide_to_keys_ends_with_a_chain_that_a_server_follows() {
    let world = World::with_keys();
    follow_from_scratch(&world, "keys/README.md");
    world.add(&Draft::simple("web"));
    world.build_with("../home/secrets/release-3", "catalog", &["--first-release"]).ok();
    assert_eq!(world.check("catalog", &[]).ok().json()["root"], 6);
    assert_eq!(world.read_json("catalog/root/6.json")["threshold"], 2);
}

#[test]
fn the_manuals_chore_lints() {
    let world = World::with_keys();
    let chore = code_blocks("docs/manifest.md", "sh").concat();
    world.add(&Draft::new("web").permissions("asks = ['nginx -t']").file("chores/config.sh", chore));
    world.publish(&["lint"]).ok().says("no problem");
}
