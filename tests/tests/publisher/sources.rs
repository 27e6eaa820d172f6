//! What is taken from a skill's folder, and what is not.

use std::fs;
use std::os::unix::fs::symlink;

use aromba_catalog::package::{self, Files};
use aromba_tests::{Draft, World, binary, run, write};

use crate::{Maintainer, released, rules, text};

fn packed(world: &World, name: &str) -> Files {
    let path = world.path("catalog").join(text(&world.entry(name)["package"]["url"]));
    package::unpack(&fs::read(path).unwrap()).unwrap()
}

fn link(world: &World, path: &str, target: &str) {
    fs::create_dir_all(world.path(path).parent().unwrap()).unwrap();
    symlink(target, world.path(path)).unwrap();
}

#[test]
fn tests_and_litter_are_left_out() {
    let litter = ["tests/a.sh", ".DS_Store", "chores/hello.sh~", "lib/.gitkeep", "chores/.hello.sh.swp", ".git/config"];
    let world = World::with_keys();
    world.add(&litter.into_iter().fold(Draft::simple("web"), |draft, path| draft.file(path, "x")));
    link(&world, "skills/web/.#skill.toml", "someone@host.1234");
    write(world.path("skills/README.md"), "Our skills");
    fs::create_dir_all(world.path("skills/deleted/chores")).unwrap();
    world.build(&[]).ok();
    assert_eq!(packed(&world, "web"), Draft::simple("web").files());
}

#[test]
fn a_shared_script_is_packed_as_a_file_of_each_skill() {
    let world = World::with_keys();
    write(world.path("skills/_lib/size.sh"), "size() { :; }\n");
    world.add(&Draft::simple("ours"));
    world.add(&Draft::simple("theirs").community());
    link(&world, "skills/ours/lib/size.sh", "../../_lib/size.sh");
    link(&world, "skills/community/theirs/lib/size.sh", "../../../_lib/size.sh");
    assert_eq!(world.build(&["--json"]).ok().json()["skills"], 2);
    for name in ["ours", "theirs"] {
        assert_eq!(packed(&world, name)["lib/size.sh"], b"size() { :; }\n");
    }

    write(world.path("skills/_lib/size.sh"), "size() { true; }\n");
    let ran = world.declines_to_build(&[], "lint-failed").says("in lib/size.sh");
    assert_eq!(rules(&ran, "error"), ["version-changed"; 2]);
}

#[test]
fn no_other_link_is_followed() {
    let secret = "../../../secrets/release.key";
    let cases: [&[(&str, &str)]; 9] = [
        &[("skills/web/lib/key.sh", secret)],
        &[("skills/web/README.md", "../../secrets/release.key")],
        &[("skills/web/lib/key.sh", "../../_lib/../../elsewhere/key.sh")],
        &[("skills/web/lib/key.sh", "../../_lib/missing.sh")],
        &[("skills/web/lib/key.sh", "../../_lib/key.sh"), ("skills/_lib/key.sh", "../../secrets/release.key")],
        &[("skills/web/lib/key.sh", "../../_lib/key.sh"), ("skills/_lib", "../elsewhere")],
        &[("skills/web/lib", "../../elsewhere")],
        &[("skills/other", "../elsewhere")],
        &[("skills/catalog.toml", "../secrets/release.key")],
    ];
    for links in cases {
        let world = World::with_keys();
        world.add(&Draft::simple("web"));
        write(world.path("elsewhere/key.sh"), "untrusted comment");
        links.iter().for_each(|(path, target)| link(&world, path, target));
        world.breaks_rule("link");
        world.publish(&["lint"]).exits(1).never_says("untrusted comment");
    }
}

#[test]
fn a_pipe_is_named_and_never_opened() {
    let world = World::with_keys();
    world.add(&Draft::simple("web"));
    rustix::fs::mkfifoat(rustix::fs::CWD, world.path("skills/web/README.md"), 0o644.into()).unwrap();
    world.breaks_rule("special-file");
}

#[test]
fn a_windows_checkout_gives_the_same_package() {
    let clean = Draft::simple("web").tool("ask", "{\n}", "true").file("README.md", "# Web\n\nText\n");
    let world = released(std::slice::from_ref(&clean));
    let before = world.entry("web");
    for (path, bytes) in clean.files().into_iter().filter(|(path, _)| !path.ends_with(".sh")) {
        let saved = format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
        write(world.path("skills/web").join(path), saved);
    }
    write(world.path("skills/catalog.toml"), "\u{feff}\r\ntitle = \"Ours\"\r\nvalid_days = 7\r\n\r\n");
    world.build_with("release", "afresh", &["--first-release"]).ok();
    assert_eq!(world.read_json("afresh/index.json")["skills"][0]["package"], before["package"]);
}

#[test]
fn a_folder_without_a_manifest_or_with_a_taken_name_stops_the_build() {
    let world = World::with_keys();
    write(world.path("skills/web/chores/a.sh"), "#!/bin/sh\n");
    world.breaks_rule("manifest-missing");
    assert_eq!(rules(&world.declines(&["lint", "skills/web"], "lint-failed"), "error"), ["manifest-missing"]);

    world.add(&Draft::simple("web"));
    Draft::simple("web")
        .files()
        .iter()
        .for_each(|(path, bytes)| write(world.path("skills/community/web").join(path), bytes));
    world.breaks_rule("duplicate-skill");
}

#[test]
fn a_skill_past_a_limit_is_refused_unread() {
    let world = World::with_keys();
    world.add(&Draft::simple("web"));
    fs::File::create(world.path("skills/web/README.md")).unwrap().set_len(1 << 40).unwrap();
    let ran = world.publish(&["lint", "--json"]).refused("lint-failed").says("an unpacked package, 64 MiB");
    assert_eq!(rules(&ran, "error"), ["too-large"]);

    world.add(&(0..2000).fold(Draft::simple("web"), |draft, n| draft.file(&format!("lib/{n}.sh"), "")));
    world.breaks_rule("too-many-files");
}

#[test]
fn a_skill_is_found_however_it_is_named() {
    let world = World::with_keys();
    world.add(&Draft::simple("web"));
    world.add(&Draft::bundle("stack", &["web"]));
    for paths in [&["skills/web/"][..], &["skills/web/skill.toml"], &["skills/web", "./skills/web"], &["skills/stack"]]
    {
        world.publish(&[&["lint"], paths].concat()).ok().says("1 skill with no problem");
    }
    run(world.command(binary("aromba-publish")).arg("lint").current_dir(world.path("skills/web"))).ok();
    world.declines(&["lint", "skills/wob"], "not-found");
    world.declines(&["lint", "secrets"], "no-skills");
}

#[test]
fn a_slip_in_the_settings_stops_the_build() {
    let world = World::with_keys();
    let cases = [
        ("valid_days = 0", "bad-value"),
        ("base_url = 'aro.mba'", "bad-value"),
        ("[[revoke]]", "unknown-key"),
        ("[[yanked]]\nname = 'a'\nversion = '1.0.0'", "missing-key"),
        ("title = ''", "bad-value"),
        ("[[yanked]]\nname = 'a'\nversion = '1.0.0'\nreason = ' '", "bad-value"),
        ("format = 2", "format-too-new"),
    ];
    for (settings, rule) in cases {
        write(world.path("skills/catalog.toml"), settings);
        world.breaks_rule(rule);
    }
}
