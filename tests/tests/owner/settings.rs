//! `config` and `secret`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use aromba_tests::{Draft, World, write};

use crate::installed;

#[test]
fn a_setting_is_shown_set_and_unset() {
    let world = World::published(&[Draft::simple("plain")]);
    let budget = || world.verify(&["config", "skills_budget_mb"]).ok().stdout;
    world.verify(&["config", "skills-budget-mb=10"]).ok();
    assert_eq!(budget(), "10\n");
    world.verify(&["config", "skills_budget_mb", "--unset"]).ok();
    assert_eq!(budget(), "1024\n");
    world.refuses(&["config", "skills_budget_mb", "lots"], "bad-setting");
    world.refuses(&["config", "toolchains", "/"], "bad-setting");
    world.refuses(&["config", "notfy", "x"], "unknown-setting").says("`notify`");
}

#[test]
fn a_catalog_can_move_and_stays_pinned() {
    let (world, other) = (World::published(&[Draft::simple("plain")]), World::published(&[Draft::simple("plain")]));
    world.verify(&["config", "catalog", other.path("catalog").to_str().unwrap()]).ok();
    world.refuses(&["install", "plain", "--yes"], "wrong-key");
    fs::rename(world.path("catalog"), world.path("moved")).unwrap();
    world.verify(&["config", "catalog", "moved"]).ok();
    world.install("plain");
    assert_eq!(installed(&world), ["plain 1.0.0"]);
}

#[test]
fn the_settings_file_reads_as_an_editor_saved_it_and_a_slip_names_its_line() {
    let world = World::published(&[Draft::simple("plain")]);
    let path = world.path("prefix/etc/aromba/config.toml");
    let text = fs::read_to_string(&path).unwrap();
    write(&path, format!("\u{feff}\r\n{}\r\n", text.replace('\n', "\r\n")));
    world.verify(&["refresh"]).ok();
    write(&path, format!("\ncolour = true\n{text}"));
    world.refuses(&["refresh"], "malformed").says("config.toml:2").says("colour");
}

#[test]
fn a_secret_is_asked_for_unseen_at_install_and_stored_for_the_owner_alone() {
    let draft = Draft::simple("hub").key("kind", "'integration'");
    let world = World::published(&[draft.key("secrets", "[{ name = 'token', about = 'Your token' }]")]);
    let typing = world.attend(&["install", "hub", "--yes"]).answer("token (not shown)", "s3cr3t-value");
    typing.finish().ok().never_says("s3cr3t-value");
    let path = world.path("prefix/etc/aromba/secrets/hub/token");
    assert_eq!(fs::read_to_string(&path).unwrap(), "s3cr3t-value");
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);

    write(world.path("empty"), "\n");
    world.refuses(&["secret", "set", "hub", "token", "--from-file", "empty"], "secret-empty");
    world.refuses(&["secret", "set", "hub", "../other", "--from-file", "pin"], "unknown-secret");
    world.refuses(&["secret", "set", "hub", "token"], "needs-secret").exits(3);
}

#[test]
fn a_mistyped_notify_address_is_refused_and_not_taken_for_a_command() {
    let world = World::published(&[Draft::simple("tool")]);
    for value in ["ntfy.example/topic", "htps://ntfy.example/topic", "./tell.sh now"] {
        world.refuses(&["config", "notify", value], "bad-setting").says("neither an http(s) address nor a command");
    }
    for value in ["ntfy+https://push.example/topic", "TO=/tmp/x tell", "mail root", "/usr/local/bin/tell"] {
        world.verify(&["config", "set", "notify", value]).ok();
        assert_eq!(world.verify(&["config", "get", "notify"]).ok().stdout.trim(), value);
    }
}
