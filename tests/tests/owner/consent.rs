//! The consent table, row by row: at a terminal, and unattended.

use aromba_tests::{Draft, World, write};

use crate::{digest, installed, networked, publish};

#[test]
fn a_plain_install_asks_y_n_and_the_default_is_no() {
    let world = World::published(&[Draft::simple("plain")]);
    let before = world.server_state();
    world.attend(&["install", "plain"]).answer("Install plain 1.0.0? [y/N]", "").finish().exits(3).says("No network");
    assert_eq!(world.server_state(), before);

    world.attend(&["install", "plain"]).answer("[y/N]", "y").finish().ok().never_says("PIN to");
    assert_eq!(installed(&world), ["plain 1.0.0"]);
}

#[test]
fn a_plain_install_takes_yes_or_its_digest_unattended() {
    let world = World::published(&[Draft::simple("one"), Draft::simple("two")]);
    world.refuses(&["install", "one"], "needs-consent").exits(3);
    world.verify(&["install", "one", "--yes"]).ok();
    world.verify(&["add", "two", "--accept", &digest(&world, "two")]).ok();
    assert_eq!(installed(&world), ["one 1.0.0", "two 1.0.0"]);
}

#[test]
fn accept_refuses_a_package_that_changed_since_it_was_shown() {
    let world = World::published(&[Draft::simple("plain")]);
    let shown = digest(&world, "plain");
    publish(&world, &[Draft::simple("plain").version("1.0.1")]);
    world.refuses(&["install", "plain", "--yes", "--accept", &shown], "digest-not-accepted").exits(1);
}

#[test]
fn network_hosts_root_commands_and_a_credential_each_need_the_pin() {
    let permissions = [
        "network = true",
        "network = true\nhosts = ['example.org']",
        "root_commands = ['/usr/bin/systemctl']",
        "paths_read = ['/root/.config/rclone/rclone.conf']",
    ];
    let drafts = Vec::from_iter((0..4).map(|at| Draft::simple(&format!("guarded{at}")).permissions(permissions[at])));
    let world = World::published(&drafts);
    world.set_pin();
    for name in drafts.iter().map(|draft| &draft.name) {
        let sha256 = digest(&world, name);
        world.refuses(&["install", name, "--yes"], "needs-pin").exits(3);
        world.refuses(&["install", name, "--accept", &sha256], "needs-pin").exits(3);
        world.refuses(&["install", name, "--yes", "--pin-file", "pin"], "needs-pin").exits(3).says(&sha256);
        world.verify(&["install", name, "--accept", &sha256, "--pin-file", "pin"]).ok();
    }
    assert_eq!(installed(&world).len(), 4);
}

#[test]
fn the_pin_is_typed_once_for_each_skill_and_never_shown() {
    let world = World::published(&[networked("one"), networked("two")]);
    world.set_pin();
    let typing = world.attend(&["install", "one", "two", "--yes"]).answer("PIN to install one 1.0.0", World::PIN);
    typing.answer("PIN to install two 1.0.0", World::PIN).finish().ok().never_says(World::PIN);
    assert_eq!(installed(&world), ["one 1.0.0", "two 1.0.0"]);
}

#[test]
fn one_consent_that_is_withheld_installs_nothing() {
    let world = World::published(&[Draft::simple("plain"), networked("guarded")]);
    world.set_pin();
    world.refuses(&["install", "plain", "guarded", "--yes"], "needs-pin").exits(3);
    let interrupted = world.attend(&["install", "plain", "guarded"]).answer("[y/N]", "y").answer("PIN to", "24\x03");
    interrupted.finish().exits(3).says("interrupted");
    assert!(installed(&world).is_empty());
}

#[test]
fn an_update_with_the_same_permissions_needs_no_pin() {
    let world = World::installed(&[networked("guarded")]);
    publish(&world, &[networked("guarded").version("1.1.0").chore("second", "green", "", "true")]);
    world.refuses(&["update"], "needs-consent").exits(3);
    let typing = world.attend(&["update"]).answer("Update guarded 1.0.0 to 1.1.0? [y/N]", "y");
    typing.finish().ok().says("The same permissions").says("+ Chore second");

    publish(&world, &[networked("guarded").version("1.2.0")]);
    world.verify(&["update", "guarded", "--yes"]).ok().says("- Chore second");
    assert_eq!(installed(&world), ["guarded 1.2.0"]);
}

#[test]
fn yes_is_never_enough_for_an_update_that_differs() {
    let reading = |path: &str| Draft::simple("reader").permissions(&format!("paths_read = ['{path}']"));
    let colored = |color| Draft::new("colored").chore("work", color, "", "true");
    let promoted = Draft::simple("promoted");
    let world = World::installed(&[reading("/var/log"), colored("red"), promoted.clone().community()]);
    publish(&world, &[reading("/srv").version("2.0.0"), colored("yellow").version("2.0.0"), promoted.version("2.0.0")]);

    let marks = [("reader", "+ Can read: /srv"), ("colored", "is yellow, was red"), ("promoted", "is green, was red")];
    for (name, mark) in marks {
        world.refuses(&["update", name, "--yes"], "needs-consent").exits(3);
        world.refuses(&["install", name, "--yes"], "needs-consent").exits(3);
        world.attend(&["update", name, "--yes"]).answer("[y/N]", "n").finish().exits(3).says(mark).says("Permissions");
        world.verify(&["update", name, "--accept", &digest(&world, name)]).ok();
    }
    assert_eq!(installed(&world), ["colored 2.0.0", "promoted 2.0.0", "reader 2.0.0"]);
}

#[test]
fn an_update_with_a_new_request_needs_the_pin_again() {
    let requesting = |unit: &str| {
        let header = format!("requests = ['/usr/bin/systemctl restart {unit}']");
        Draft::new("ops").permissions("root_commands = ['/usr/bin/systemctl']").chore("kick", "red", &header, "true")
    };
    let world = World::installed(&[requesting("nginx")]);
    publish(&world, &[requesting("{unit}").version("1.0.1")]);
    world.refuses(&["update", "--yes", "--pin-file", "pin"], "needs-pin").exits(3);
    let typing = world.attend(&["update"]).answer("PIN to update ops 1.0.0 to 1.0.1", World::PIN);
    typing.finish().ok().says("+ Chore kick can request: /usr/bin/systemctl restart {unit}");

    publish(&world, &[requesting("caddy").version("1.0.2")]);
    write(world.path("saved-on-windows"), format!("\u{feff}{}\r\n\r\n", World::PIN));
    world.verify(&["update", "--accept", &digest(&world, "ops"), "--pin-file", "saved-on-windows"]).ok();
    assert_eq!(installed(&world), ["ops 1.0.2"]);
}

#[test]
fn declining_one_update_lets_the_others_go_on() {
    let world = World::installed(&[Draft::simple("one"), Draft::simple("two")]);
    publish(&world, &[Draft::simple("one").version("2.0.0"), Draft::simple("two").version("2.0.0")]);
    world.attend(&["update"]).answer("Update one", "n").answer("Update two", "y").finish().ok();
    assert_eq!(installed(&world), ["one 1.0.0", "two 2.0.0"]);
}
