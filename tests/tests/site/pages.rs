//! What each page says.

use std::fs;

use aromba_catalog::{Digest, Listing, words};
use aromba_tests::{Draft, World, require, run, tree, write};
use serde_json::Value;

use crate::catalogs::{official, varied};
use crate::html::Page;

fn json(world: &World, path: &str) -> Value {
    serde_json::from_str(&Page::of(world, path).html).unwrap()
}

#[test]
fn every_official_page_has_the_plain_words_and_every_byte_of_the_package() {
    let world = official();
    for entry in json(&world, "index.json")["skills"].as_array().unwrap() {
        let Some(url) = entry["package"]["url"].as_str() else { continue };
        let listing: Listing = serde_json::from_value(entry.clone()).unwrap();
        let page = Page::of(&world, &format!("{}/index.html", listing.name()));
        for statement in words::permissions(&listing) {
            let label = page.section("permissions");
            label.says(&[statement.text]).says(&Vec::from_iter(statement.items.iter().map(String::as_str)));
        }
        let source = page.section("source").text();
        for (path, bytes) in
            aromba_catalog::package::unpack(&fs::read(world.path("catalog").join(url)).unwrap()).unwrap()
        {
            assert!(source.contains(str::from_utf8(&bytes).unwrap()), "{listing}: {path} is not shown as it is");
            assert!(source.contains(&Digest::of(&bytes).to_string()), "{listing}: {path} has no hash");
        }
    }
}

#[test]
fn the_list_gives_the_real_address_and_fingerprint() {
    let world = official();
    let command = format!("aromba-verify init https://aro.mba/skills/ --trust {}", world.fingerprint());
    Page::of(&world, "index.html").says(&[&command]);
}

#[test]
fn a_skill_shows_its_chores_parameters_and_needs() {
    let world = varied();
    let page = Page::of(&world, "ship/index.html");
    page.says(&["aromba-verify install ship", "Aromba 0.2.0", "sh or bash", "listens on port 3000", "1 MB of disk"]);
    page.section("permissions").says(&["whether a service runs systemctl is-active {unit}"]);
    page.section("chores").says(&[
        "deploy red",
        "nightly, once for each folder of {folder} as its owner, for 30m at most",
        "Asks systemctl is-active {unit}",
        "As root /usr/bin/systemctl restart {unit}",
        "folder The checkout path, required",
        "unit string, default web",
        "tidy yellow",
        "after deploy",
    ]);
}

#[test]
fn tools_secrets_downloads_and_runbooks_are_shown() {
    let world = varied();
    Page::of(&world, "tickets/index.html").says(&["The count tool", "one of open shut", "A token that can only read"]);
    Page::of(&world, "hear/index.html").says(&["300 MB of memory", "141 MB", &Digest::of(b"model").to_string()]);
    Page::of(&world, "sweep/index.html").says(&[words::COMMUNITY, "hello red"]);
    // It was saved with a byte-order mark and CRLF.
    let guide = Page::of(&world, "guide/index.html");
    assert!(guide.html.contains(">Ports</h3>") && !guide.html.contains("<mark>"));
}

#[test]
fn versions_show_what_changed_and_what_was_withdrawn() {
    let world = varied();
    Page::of(&world, "ship/index.html").section("versions").says(&[
        "1.1.0 permissions changed 2027-01-02",
        "Added Can change code and data in: /srv",
        "1.0.0 revoked 2027-01-01",
    ]);
    Page::of(&world, "faulty/index.html").says(&["revoked: It deletes the wrong folder", "install faulty@1.0.0"]);
    let stale = Page::of(&world, "stale/index.html");
    assert!(!stale.says(&["yanked: Nobody maintains it"]).text().contains("aromba-verify install"));
}

#[test]
fn after_a_step_back_the_page_is_the_offered_version_and_the_history_stays_in_order() {
    let world = World::with_keys();
    for draft in [Draft::simple("one"), Draft::simple("one").version("2.0.0").permissions("network = true")] {
        world.release(&[draft]);
    }
    write(world.path("skills/catalog.toml"), "[[yanked]]\nname = 'one'\nversion = '2.0.0'\nreason = 'Too wide'");
    world.release(&[Draft::simple("one")]);
    let page = Page::of(&world, "one/index.html");
    page.says(&["one 1.0.0", "No network", "Yanked: Too wide Added Can reach any host"]);
    assert_eq!(page.section("versions").attributes("id"), ["v2.0.0", "v1.0.0"]);
}

#[test]
fn a_bundle_sums_and_unites_its_members() {
    let world = varied();
    let page = Page::of(&world, "stack/index.html");
    page.says(&["3 MB of disk", "sh or bash", "left out: absent"]);
    page.section("permissions").says(&["/var/cache/sweep", "/srv", "git.invalid", "installed on its own: ship"]);
    assert_eq!(page.section("members").attributes("href"), ["../ship/", "../guide/", "../sweep/"]);
    assert_eq!(json(&world, "stack/skill.json")["missing_members"][0], "absent");
}

#[test]
fn a_bundle_leaves_out_the_members_that_a_server_would() {
    for how in ["yanked", "revoked"] {
        let wide = Draft::simple("wide").permissions("network = true");
        let world = World::published(&[Draft::simple("plain"), wide, Draft::bundle("both", &["plain", "wide"])]);
        write(
            world.path("skills/catalog.toml"),
            format!("[[{how}]]\nname = 'wide'\nversion = '1.0.0'\nreason = 'Bad'"),
        );
        world.build(&[]).ok();
        let page = Page::of(&world, "both/index.html");
        page.says(&["1 MB of disk", "No network", "with no PIN", "left out: wide"]);
        assert_eq!(page.section("members").attributes("href"), ["../plain/"]);
        assert_eq!(json(&world, "both/skill.json")["needs_pin"], false);
        world.verify(&["install", "both", "--yes"]).ok().says("missing from the catalog");
    }
}

#[test]
fn the_commands_for_turning_a_chore_on_work_as_printed() {
    let asks = "[params]\nname = { type = 'string' }\nsize = { type = 'integer', default = 1 }";
    let needy =
        |name| Draft::new(name).chore("after", "green", "after = 'asks'", "true").chore("asks", "green", asks, "true");
    let world = World::installed(&[needy("needy"), needy("mixed").chore("ready", "green", "", "true")]);
    for (name, expected) in [
        ("needy", &["chore set needy/asks name=VALUE", "chore on needy/asks"][..]),
        ("mixed", &["chore on mixed/ready"]),
    ] {
        let chores = Page::of(&world, &format!("{name}/index.html")).section("chores").html;
        let printed = chores.split("<code>sudo aromba-verify ").skip(1).map(|rest| rest.split('<').next().unwrap());
        assert_eq!(Vec::from_iter(printed), expected);
        expected.iter().for_each(|command| drop(world.verify(&Vec::from_iter(command.split(' '))).ok()));
    }
}

#[test]
fn a_link_to_another_document_keeps_its_heading() {
    let world = World::with_keys();
    let ports = "# Ports\n\n[a](disks.md#when-full) [b](disks.md#gone) [c](ports.md#ports)\n";
    let guide = Draft::knowledge("guide", "ports", ports).file("knowledge/disks.md", "# Disks\n\n## When full\n");
    world.release(&[guide]);
    let documents = Page::of(&world, "guide/index.html").section("documents");
    let (links, ids) = (documents.attributes("href"), documents.attributes("id"));
    for id in ["knowledge/disks.md/when-full", "read/knowledge/disks.md", "knowledge/ports.md/ports"] {
        assert!(links.contains(&&*format!("#{id}")) && ids.contains(&id), "{id} in {links:?} and {ids:?}");
    }
}

#[test]
fn a_skills_json_is_its_entry_and_more() {
    let world = varied();
    let (index, own) = (json(&world, "index.json"), json(&world, "ship/skill.json"));
    let entry = index["skills"].as_array().unwrap().iter().find(|entry| entry["name"] == "ship").unwrap();
    entry.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&own[key], value, "{key}"));
    assert_eq!(own["needs_pin"], true);
    assert_eq!(
        own["files"][0]["sha256"],
        Digest::of(&fs::read(world.path("skills/ship/README.md")).unwrap()).to_string()
    );
    assert_eq!(own["versions"][1]["withdrawal"]["how"], "revoked");
}

#[test]
fn the_trust_page_has_keys_rotations_expiry_and_revocations() {
    let world = varied();
    let root = json(&world, "root/2.json");
    Page::of(&world, "trust/index.html").says(&[
        &world.fingerprint(),
        root["root_keys"][0].as_str().unwrap(),
        root["release_keys"][0].as_str().unwrap(),
        "Index expires 2027-02-02",
        "Root 2 2027-01-02",
        "faulty 1.0.1 revoked It deletes the wrong folder",
        "the one that counts",
    ]);
}

#[test]
fn the_feed_has_each_release_newest_first() {
    let world = varied();
    let feed = Page::of(&world, "feed.xml");
    feed.says(&["ship 1.1.0 (permissions changed) 2027-01-02", "ship 1.0.0 (revoked) 2027-01-01"]);
    assert!(feed.html.find("ship 1.1.0") < feed.html.find("guide 1.0.0"));
}

#[test]
fn the_commands_for_checking_by_hand_work_as_printed() {
    require!("minisign", "curl");
    let world = varied();
    for (path, comment) in [("ship/index.html", "aromba skill"), ("trust/index.html", "aromba index")] {
        let text = Page::of(&world, path).section("check").text();
        let script = text.split_once(":\n").unwrap().1.split_once("Copy").unwrap().0;
        let script = script.replace("CATALOG_URL", &format!("file://{}", world.path("catalog").display()));
        let promised = format!("{comment}{}", text.split_once(comment).unwrap().1.split(',').next().unwrap());
        let folder = tempfile::tempdir().unwrap();
        let ran = run(world.command("sh").args(["-ec", &script]).current_dir(&folder)).ok();
        ran.says("signature verified").says(promised.trim().trim_end_matches('.'));
    }
}

#[test]
fn a_rebuild_gives_the_pages_that_a_fresh_rendering_gives() {
    let world = World::with_keys();
    world.release(&[Draft::simple("kept"), Draft::simple("moved"), Draft::bundle("both", &["kept", "moved"])]);
    let kept = Page::of(&world, "kept/index.html").html;

    world.release(&[Draft::simple("moved").version("2.0.0").permissions("network = true")]);
    assert_eq!(Page::of(&world, "kept/index.html").html, kept);
    Page::of(&world, "both/index.html").says(&["Can reach any host"]);

    write(world.path("skills/catalog.toml"), "title = 'Renamed'");
    world.build(&[]).ok();
    Page::of(&world, "kept/index.html").says(&["Renamed"]);
    let rendered = tree(&world.path("catalog/kept"));
    fs::remove_dir_all(world.path("catalog/kept")).unwrap();
    world.build(&[]).ok();
    assert_eq!(tree(&world.path("catalog/kept")), rendered);
}
