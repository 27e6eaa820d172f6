//! A published version is for good, wherever the next build runs.

use std::fs;

use aromba_tests::{Answer, Draft, WebHost, World, tree, write};

use crate::{Maintainer, released, text};

fn two_versions() -> World {
    let world = released(&[Draft::simple("web")]);
    world.release(&[Draft::simple("web").version("1.1.0")]);
    world
}

#[test]
fn with_no_history_it_refuses_short_of_first_release() {
    let world = World::with_keys();
    world.add(&Draft::simple("web"));
    world.declines_to_build(&[], "no-history");
    let nothing = WebHost::serve(world.path("nothing"));
    world.declines_to_build(&["--from", &nothing.url()], "no-history");
    assert!(!world.path("catalog").exists());
    world.build_with("release", "catalog", &["--from", &nothing.url(), "--first-release"]).ok();
}

#[test]
fn first_release_never_drops_a_history_that_is_there() {
    let world = two_versions();
    world.build_with("release", "catalog", &["--first-release"]).ok();
    assert_eq!(world.history("web")[0]["version"], "1.0.0");
}

#[test]
fn a_published_version_never_gets_other_content() {
    let world = released(&[Draft::simple("web"), Draft::bundle("stack", &["web"])]);
    world.add(&Draft::simple("web").chore("more", "green", "", ""));
    world.breaks_rule("version-changed").says("in chores/more.sh");
    world.add(&Draft::simple("web"));
    world.add(&Draft::bundle("stack", &["web", "git"]));
    world.breaks_rule("version-changed");
}

#[test]
fn a_version_is_compared_by_content_and_never_packed_again() {
    use aromba_tests::forge::{Forger, tarball};
    let world = released(&[Draft::simple("web")]);
    let files = Draft::simple("web").files();
    let other_gzip =
        tarball(files.iter().rev().map(|(path, bytes)| (path.as_str(), tar::EntryType::Regular, &bytes[..])));
    Forger::new(&world).package("web", &other_gzip).publish();
    world.build(&[]).ok();
    assert_eq!(world.entry("web")["package"]["sha256"], aromba_catalog::Digest::of(&other_gzip).to_string());
}

#[test]
fn a_lower_version_is_refused_whether_it_is_new_or_known() {
    let world = two_versions();
    for version in ["1.0.5", "1.0.0", "1.1.0-rc.1"] {
        world.add(&Draft::simple("web").version(version));
        world.breaks_rule("version-lowered").says("the published 1.1.0");
    }
}

#[test]
fn a_deleted_skill_is_remembered_until_it_comes_back() {
    let world = two_versions();
    let entry = world.entry("web");
    fs::remove_dir_all(world.path("skills/web")).unwrap();
    world.add(&Draft::simple("other"));
    world.build(&[]).ok().says("web has no folder");
    assert!(world.entry("web").is_null());

    fs::rename(world.path("catalog"), world.path("live")).unwrap();
    world.build_with("release", "catalog", &["--from", "live"]).ok();
    assert_eq!(world.check("catalog", &[]).ok().json()["packages"], 3);
    world.add(&Draft::simple("web").version("1.1.0").file("README.md", "Other"));
    world.breaks_rule("version-changed");
    world.release(&[Draft::simple("web").version("1.1.0")]);
    assert_eq!(world.entry("web"), entry);
}

#[test]
fn promotion_is_a_move() {
    let world = released(&[Draft::simple("web").community()]);
    let before = world.entry("web");
    world.release(&[Draft::simple("web")]);
    let after = world.entry("web");
    assert_eq!([&before["chores"][0]["color"], &after["chores"][0]["color"]], ["red", "green"]);
    assert_eq!(before["package"], after["package"]);
}

#[test]
fn an_empty_runner_takes_the_history_from_the_live_catalog_even_if_it_has_expired() {
    let world = World::with_keys();
    for version in ["1.0.0", "1.1.0"] {
        world.add(&Draft::simple("web").version(version));
        world.build(&["--now", "2020-01-01"]).ok();
    }
    fs::rename(world.path("catalog"), world.path("live")).unwrap();
    let host = WebHost::serve(world.path("live"));
    world.add(&Draft::simple("web").version("1.2.0"));
    world.build_with("release", "catalog", &["--from", &host.url()]).ok();

    let mut asked =
        Vec::from_iter(host.take_requests().into_iter().map(|one| one.path).filter(|path| path.contains("pkg/")));
    asked.dedup();
    assert_eq!(asked.len(), 2, "each package is fetched once: {asked:?}");
    assert_eq!(
        Vec::from_iter(world.history("web").iter().map(|one| text(&one["version"]).to_owned())),
        ["1.1.0", "1.0.0"]
    );
    world.init("catalog").ok();
    world.verify(&["install", "web@1.0.0", "--yes"]).ok();

    // A cache may serve the old index for a while, over the new files.
    fs::copy(world.path("live/index.json"), world.path("catalog/index.json")).unwrap();
    fs::copy(world.path("live/index.json.minisig"), world.path("catalog/index.json.minisig")).unwrap();
    world.check("catalog", &["--now", "2020-01-02"]).ok();
}

#[test]
fn a_live_catalog_that_was_altered_or_cannot_be_read_is_no_history() {
    let world = two_versions();
    let altered = [
        ("index.json".to_owned(), "index-unsigned"),
        (text(&world.entry("web")["package"]["url"]).to_owned(), "digest-mismatch"),
        (text(&world.entry("web")["history"]["url"]).to_owned(), "digest-mismatch"),
    ];
    fs::rename(world.path("catalog"), world.path("live")).unwrap();
    let host = WebHost::serve(world.path("live"));
    let from = ["--from", &host.url(), "--first-release"];
    for (path, code) in altered {
        let path = world.path("live").join(path);
        let good = fs::read(&path).unwrap();
        write(&path, [&good[..], b" "].concat());
        world.declines_to_build(&from, code);
        write(&path, good);
    }
    host.script(|_, _| Answer::new(200, "<html>Sign in</html>"));
    world.declines_to_build(&from, "html-page");
    host.script(|request, usual| if request.path.ends_with("index.json") { Answer::new(500, "") } else { usual });
    world.build_with("release", "catalog", &from).exits(1).says("500");
    assert!(tree(&world.path("catalog")).is_empty());
}
