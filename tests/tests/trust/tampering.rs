//! Files that were altered on the way, and files that a real key signed but that break the rules.

use std::fs;

use aromba_catalog::package::pack;
use aromba_catalog::{Digest, index};
use aromba_tests::forge::{Forger, Key, gzip, tarball};
use aromba_tests::{Draft, World, write};
use serde_json::json;
use tar::EntryType;

use crate::{catalog, pinned, refuses_alpha};

fn package_file(world: &World, name: &str) -> std::path::PathBuf {
    world.path("catalog").join(Forger::new(world).entry(name)["package"]["url"].as_str().unwrap())
}

/// Signs these files as `alpha`, under the index entry of the real one.
fn publish_as_alpha(world: &World, draft: &Draft) {
    Forger::new(world).package("alpha", &pack(&draft.files()).unwrap()).publish();
}

#[test]
fn a_forgery_that_breaks_no_rule_installs_so_the_other_forgeries_fail_for_their_fault_alone() {
    let (world, files) = (pinned(), Draft::simple("alpha").files());
    let entries = files.iter().map(|(path, bytes)| (path.as_str(), EntryType::Regular, &bytes[..]));
    Forger::new(&world).package("alpha", &tarball(entries)).publish();
    world.verify(&["install", "alpha", "--yes"]).ok();
}

#[test]
fn an_altered_index_is_refused() {
    let world = pinned();
    let altered = world.read("catalog/index.json").replace("The alpha", "The other");
    write(world.path("catalog/index.json"), &altered);
    world.refuses(&["install", "alpha", "--yes"], "index-unsigned");

    let beside = world.path("catalog").join(index::signature_path(Digest::of(altered.as_bytes())));
    fs::copy(world.path("catalog/index.json.minisig"), &beside).unwrap();
    world.refuses(&["install", "alpha", "--yes"], "bad-signature").says("index.json");
    write(beside, "no signature");
    world.refuses(&["refresh"], "signature-malformed");
}

#[test]
fn an_altered_tarball_is_refused() {
    let world = pinned();
    let file = package_file(&world, "alpha");
    let real = fs::read(&file).unwrap();
    let mut flipped = real.clone();
    flipped[4] ^= 1;
    for altered in [flipped, real[1..].to_vec(), [&real[..], b"\0"].concat()] {
        write(&file, altered);
        refuses_alpha(&world, "digest-mismatch").says("pkg/alpha-1.0.0");
    }
}

#[test]
fn a_wrong_key_is_told_from_a_bad_signature() {
    let world = pinned();
    let mut forger = Forger::new(&world);
    let (real, packed) = (forger.key.clone(), fs::read(package_file(&world, "alpha")).unwrap());
    for wrong in [Key::made_up(1), Key::read(&world.path("secrets/root.key"))] {
        forger.key = wrong;
        forger.publish();
        world.refuses(&["refresh"], "wrong-key").says("index.json");
    }
    forger.key = Key::made_up(1);
    forger.key.id = real.id;
    forger.publish();
    world.refuses(&["refresh"], "bad-signature");

    forger.key = Key::made_up(1);
    forger.package("alpha", &packed).key = real;
    forger.publish();
    refuses_alpha(&world, "wrong-key").says("the package of alpha 1.0.0");
}

#[test]
fn nothing_is_trusted_on_first_use() {
    let (world, other) = (catalog(), World::with_keys());
    world.refuses(&["init", "catalog", "--trust", &other.fingerprint()], "wrong-fingerprint");
    world.verify(&["init", "catalog"]).exits(2).says("--trust");
    assert!(!world.path("prefix").exists());
}

#[test]
fn a_signature_made_for_another_role_or_catalog_is_refused() {
    let world = pinned();
    let (mut forger, other) = (Forger::new(&world), Digest::of(b"another catalog"));
    for comment in ["aromba root 2".into(), format!("aromba index {other} {}", forger.index["serial"])] {
        forger.publish_as(&comment);
        world.refuses(&["refresh"], "wrong-role");
    }
    forger.index["catalog"] = json!(other);
    forger.publish();
    world.refuses(&["refresh"], "wrong-catalog");
}

#[test]
fn two_validly_signed_tarballs_that_are_swapped_are_refused() {
    let world = pinned();
    fs::copy(package_file(&world, "beta"), package_file(&world, "alpha")).unwrap();
    refuses_alpha(&world, "digest-mismatch");

    let mut forger = Forger::new(&world);
    forger.entry("alpha")["package"] = forger.entry("beta")["package"].clone();
    forger.publish();
    refuses_alpha(&world, "wrong-role").says("beta 1.0.0");
}

#[test]
fn a_package_that_asks_for_more_than_the_index_showed_is_refused() {
    let world = pinned();
    publish_as_alpha(&world, &Draft::simple("alpha").permissions("network = true"));
    refuses_alpha(&world, "listing-mismatch");
    publish_as_alpha(&world, &Draft::simple("alpha").chore("unlisted", "green", "", "true"));
    refuses_alpha(&world, "listing-mismatch");
}

#[test]
fn a_skill_for_a_newer_aromba_is_refused() {
    let world = World::published(&[Draft::simple("alpha").key("min_aromba", "'99.0.0'")]);
    refuses_alpha(&world, "aromba-too-old").says("99.0.0");
}

#[test]
fn a_signed_package_is_held_to_the_rules_that_lint_applies() {
    let (world, alpha) = (pinned(), || Draft::new("alpha"));
    for (draft, code, cause) in [
        (Draft::simple("alpha").permissions("netwrok = true"), "unknown-key", "netwrok"),
        (alpha().chore("hello", "green", "asks = ['nginx -t']", "true"), "undeclared-ask", "nginx -t"),
        (alpha().chore("hello", "green", "paths_read = ['/srv']", "true"), "wider-than-manifest", "/srv"),
        (alpha().chore("hello", "green", "network = true", "true"), "wider-than-manifest", "network"),
        (Draft::simple("alpha").permissions("paths_write = ['/etc']"), "write-not-allowed", "/etc"),
        (Draft::simple("alpha").file("bin/extra", "text"), "stray-file", "bin/extra"),
    ] {
        publish_as_alpha(&world, &draft);
        refuses_alpha(&world, code).says(cause);
    }
}

#[test]
fn a_chore_may_not_take_a_name_of_systems_even_before_that_is_installed() {
    let world = pinned();
    world.release(&[Draft::new("system").chore("disk", "green", "", "true")]);
    publish_as_alpha(&world, &Draft::new("alpha").chore("disk", "green", "", "true"));
    let mut forger = Forger::new(&world);
    forger.entry("alpha")["chores"] = json!([{ "name": "disk", "summary": "The disk chore", "color": "green" }]);
    forger.publish();
    refuses_alpha(&world, "system-chore-name").says("disk");
}

#[test]
fn a_signed_tarball_with_a_link_a_step_up_or_a_duplicate_is_refused() {
    let (world, files) = (pinned(), Draft::simple("alpha").files());
    let outside = world.path("escaped").display().to_string();
    for (path, kind, code) in [
        ("lib/link.sh", EntryType::Symlink, "package-link"),
        ("lib/link.sh", EntryType::Link, "package-link"),
        ("../../../../../escaped", EntryType::Regular, "package-path"),
        (&outside, EntryType::Regular, "package-path"),
        ("./skill.toml", EntryType::Regular, "package-path"),
        ("skill.toml", EntryType::Regular, "package-duplicate"),
        ("lib/device.sh", EntryType::Char, "package-special-file"),
        ("pax", EntryType::XHeader, "package-extension"),
    ] {
        let entries = files.iter().map(|(path, bytes)| (path.as_str(), EntryType::Regular, &bytes[..]));
        Forger::new(&world).package("alpha", &tarball(entries.chain([(path, kind, &[][..])]))).publish();
        refuses_alpha(&world, code).says(path);
    }
    assert!(!world.path("escaped").exists());

    Forger::new(&world).package("alpha", &[pack(&files).unwrap(), gzip(b"more")].concat()).publish();
    refuses_alpha(&world, "package-trailing-data");
}

#[test]
fn an_index_cannot_send_the_server_outside_the_catalog() {
    let world = pinned();
    fs::copy(package_file(&world, "alpha"), world.path("outside.tar.gz")).unwrap();
    for url in ["../outside.tar.gz".into(), world.path("outside.tar.gz").display().to_string()] {
        let mut forger = Forger::new(&world);
        forger.entry("alpha")["package"]["url"] = json!(url);
        forger.publish();
        refuses_alpha(&world, "bad-catalog-path");
    }
}

#[test]
fn an_unknown_permission_spoils_its_own_skill_and_an_unknown_field_spoils_none() {
    let world = pinned();
    let mut forger = Forger::new(&world);
    forger.entry("alpha")["permissions"]["devices"] = json!(["gpu"]);
    forger.entry("beta")["stars"] = json!(5);
    forger.index["mirrors"] = json!([]);
    forger.publish();
    refuses_alpha(&world, "entry-too-new").says("devices");
    world.verify(&["install", "beta", "--yes"]).ok();
}

#[test]
fn a_known_version_with_new_bytes_is_refused() {
    let world = World::installed(&[Draft::simple("alpha")]);
    publish_as_alpha(&world, &Draft::new("alpha").chore("hello", "green", "", "echo other code"));
    world.verify(&["refresh"]).ok();
    world.refuses(&["update", "--yes"], "version-changed");
}

#[test]
fn a_file_that_changed_after_install_does_not_run() {
    let world = World::installed(&[Draft::simple("alpha")]);
    world.verify(&["verify"]).ok();
    let script = world.path("prefix/opt/aromba/skills/alpha/chores/hello.sh");
    write(&script, fs::read_to_string(&script).unwrap().replace("hello from", "jello from"));
    world.verify(&["run", "alpha/hello", "--once", "--json"]).refused("file-changed").never_says("jello");
    world.refuses(&["verify"], "file-changed").says("chores/hello.sh");
}

#[test]
fn a_folder_that_is_not_ours_is_never_replaced() {
    let world = pinned();
    write(world.path("prefix/opt/aromba/skills/alpha/notes"), "the owner's");
    refuses_alpha(&world, "folder-taken");
    world.verify(&["remove", "alpha", "--yes", "--purge"]);
    assert_eq!(fs::read(world.path("prefix/opt/aromba/skills/alpha/notes")).unwrap(), b"the owner's");
}
