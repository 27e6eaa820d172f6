//! Yanking and revoking, from the maintainer's side.

use std::fs;

use aromba_tests::{Draft, World, write};

use crate::{Maintainer, released, rules};

fn withdraw(world: &World, how: &str, name: &str, version: &str) {
    write(
        world.path("skills/catalog.toml"),
        format!("[[{how}]]\nname = '{name}'\nversion = '{version}'\nreason = 'Bad'"),
    );
}

#[test]
fn a_yank_marks_any_version_and_can_be_taken_back() {
    let world = released(&[Draft::simple("web")]);
    world.release(&[Draft::simple("web").version("1.1.0")]);
    withdraw(&world, "yanked", "web", "1.0.0");
    world.build(&[]).ok().never_says("withdrawn");
    assert_eq!((&world.history("web")[0]["yanked"], world.entry("web").get("yanked")), (&"Bad".into(), None));

    withdraw(&world, "yanked", "web", "1.1.0");
    world.build(&[]).ok().says("web 1.1.0 is withdrawn, so new installs fail");
    assert_eq!((world.history("web")[0].get("yanked"), &world.entry("web")["yanked"]), (None, &"Bad".into()));
}

#[test]
fn once_the_newest_is_withdrawn_the_folder_may_go_back_to_the_one_before() {
    for how in ["yanked", "revoked"] {
        let world = released(&[Draft::simple("web")]);
        let first = world.entry("web")["package"].clone();
        world.release(&[Draft::simple("web").version("2.0.0")]);
        withdraw(&world, how, "web", "2.0.0");
        world.release(&[Draft::simple("web")]);
        assert_eq!(world.entry("web")["package"], first);
        world.init("catalog").ok();
        world.refuses(&["install", "web@2.0.0", "--yes"], how);
        world.install("web").says("web 1.0.0");
    }
}

#[test]
fn a_revocation_outlives_its_line_and_its_skill() {
    let world = released(&[Draft::simple("web"), Draft::simple("other")]);
    let sha256 = world.entry("web")["package"]["sha256"].clone();
    fs::remove_dir_all(world.path("skills/web")).unwrap();
    world.build(&[]).ok();
    withdraw(&world, "revoked", "web", "1.0.0");
    world.build(&[]).ok();
    fs::remove_file(world.path("skills/catalog.toml")).unwrap();
    world.build(&[]).ok();
    let expected = serde_json::json!([{ "name": "web", "version": "1.0.0", "sha256": sha256, "reason": "Bad" }]);
    assert_eq!(world.read_json("catalog/index.json")["revoked"], expected);
}

#[test]
fn a_withdrawal_that_withdraws_nothing_is_an_error() {
    let world = released(&[Draft::simple("web"), Draft::bundle("stack", &["web"])]);
    withdraw(&world, "revoked", "web", "1.0.1");
    assert_eq!(world.breaks_rule("withdrawn-unknown").json()["problems"][0]["line"], 3);
    assert_eq!(
        rules(&world.declines(&["lint", "--against", "catalog"], "lint-failed"), "error"),
        ["withdrawn-unknown"]
    );
    // A fork of the skills starts a catalog in which that version never was.
    world.build_with("release", "fork", &["--first-release"]).ok().says("web 1.0.1 was never published");

    withdraw(&world, "revoked", "stack", "1.0.0");
    world.breaks_rule("revoked-bundle");
}
