//! Making keys, and signing with them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use aromba_tests::{Draft, Terminal, World, binary, run, tree, write};

use crate::Maintainer;

fn publisher(world: &World, args: &[&str], variables: &[(&str, &str)]) -> Command {
    let mut command = world.command(binary("aromba-publish"));
    command.args(args).envs(variables.iter().copied()).env("NO_COLOR", "1");
    command
}

#[test]
fn keygen_prints_the_fingerprint_and_keeps_secrets_private() {
    let world = World::with_keys();
    let ran = world.publish(&["keygen", "--keys", "public", "--no-password"]).ok();
    let root = fs::read(world.path("public/root/1.json")).unwrap();
    assert_eq!(ran.stdout, format!("{}\n", aromba_catalog::Digest::of(&root)));
    assert_eq!(tree(&world.path("public")).len(), 3);
    for (path, mode) in [("", 0o700), ("root.key", 0o600), ("release.key", 0o600)] {
        let path = world.path("home/.config/aromba-publish").join(path);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode, "{path:?}");
    }
}

#[test]
fn keygen_never_overwrites_and_puts_no_secret_among_public_files() {
    let world = World::with_keys();
    let keygen = |keys, secrets| ["keygen", "--no-password", "--keys", keys, "--secrets", secrets];
    world.declines(&keygen("keys", "more"), "key-exists");
    world.declines(&keygen("more", "secrets"), "key-exists");
    world.declines(&[&keygen("keys", "secrets")[..], &["--only", "release"]].concat(), "key-exists");
    world.declines(&keygen("more", "other/../more/private"), "secret-in-public-folder");
    world.declines(&["keygen", "--keys", "more", "--secrets", "other"], "password-needed").exits(3);
}

#[test]
fn variables_can_give_a_build_its_key_and_password() {
    let world = World::with_keys();
    world.add(&Draft::simple("web"));
    let password = ("AROMBA_KEY_PASSWORD", "correct horse");
    run(&mut publisher(&world, &["keygen", "--keys", "ci", "--secrets", "vault"], &[password])).ok();
    let key = world.read("vault/release.key");
    let build = ["build", "skills", "--json", "--keys", "ci", "--out", "catalog", "--first-release"];
    let with = |variables: &[(&str, &str)]| run(&mut publisher(&world, &build, variables)).never_says(&key[60..90]);

    with(&[("AROMBA_RELEASE_KEY", "")]).refused("no-release-key");
    with(&[("AROMBA_RELEASE_KEY", &key[..key.len() - 9])]).refused("bad-key");
    with(&[("AROMBA_RELEASE_KEY", &key)]).refused("password-needed");
    with(&[("AROMBA_RELEASE_KEY", &key), ("AROMBA_KEY_PASSWORD", "wrong")]).refused("wrong-password");
    assert!(!world.path("catalog").exists());
    with(&[("AROMBA_RELEASE_KEY", &key), password]).ok();
    let pasted = format!("{}\r\n", key.replace('\n', "\r\n"));
    with(&[("AROMBA_RELEASE_KEY", &pasted), ("AROMBA_KEY_PASSWORD", "correct horse\n")]).ok();
}

#[test]
fn at_a_terminal_a_new_password_is_typed_twice_and_never_shown() {
    let world = World::with_keys();
    let keygen = || Terminal::start(publisher(&world, &["keygen", "--secrets", "secrets", "--only", "next"], &[]));
    keygen().answer("Password of", "hunter2").answer("once more", "hunter3").finish().exits(1).says("differ");
    assert!(!world.path("secrets/next.key").exists());
    keygen().answer("Password of", "hunter2").answer("once more", "hunter2").finish().ok().never_says("hunter2");

    let rotate = ["rotate", "--add-root-key", "secrets/next.pub", "--sign-with", "secrets/next.key"];
    Terminal::start(publisher(&world, &rotate, &[])).answer("Password of secrets/next.key", "hunter2").finish().ok();
}

#[test]
fn only_a_release_key_of_a_sound_unexpired_root_signs() {
    let world = World::with_keys();
    world.add(&Draft::simple("web"));
    let with = |key| ["build", "skills", "--out", "catalog", "--first-release", "--sign-with", key];
    world.declines(&with("secrets/root.key"), "not-a-release-key");
    world.declines(&with("keys/release.pub"), "bad-key");
    world.declines_to_build(&["--first-release", "--keys", "nowhere"], "no-keys");
    world.declines_to_build(&["--first-release", "--now", "2099-01-01"], "root-expired");

    let root = world.read("keys/root/1.json");
    write(world.path("keys/root/1.json"), root.replace('\n', "\r\n"));
    world.declines_to_build(&["--first-release"], "root-threshold").says("line ends");
}
