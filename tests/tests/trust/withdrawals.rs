//! Yanked and revoked versions, as a server meets them.

use aromba_tests::{Draft, WebHost, World, write};

use crate::{pinned, refuses_alpha};

fn withdraw(world: &World, how: &str, names: &[&str]) {
    let entry = |name: &&str| format!("[[{how}]]\nname = '{name}'\nversion = '1.0.0'\nreason = 'it eats logs'\n");
    write(world.path("skills/catalog.toml"), names.iter().map(entry).collect::<String>());
    world.build(&[]).ok();
}

#[test]
fn a_yanked_version_is_not_installed_anew_and_an_installed_one_runs_on() {
    let world = pinned();
    world.install("beta");
    withdraw(&world, "yanked", &["alpha", "beta"]);
    refuses_alpha(&world, "yanked").says("it eats logs");
    world.verify(&["run", "beta/hello", "--once"]).ok().says("hello from beta");
}

#[test]
fn a_withdrawn_version_is_neither_an_update_nor_a_suggestion() {
    for how in ["yanked", "revoked"] {
        let world = World::installed(&[Draft::simple("alpha").version("0.9.0")]);
        world.release(&[Draft::simple("alpha"), Draft::simple("beta").table("suggest", "when = ['binary:sh']")]);
        world.verify(&["refresh"]).ok();
        world.verify(&["status"]).ok().says("0.9.0 -> 1.0.0");
        world.verify(&["suggest"]).ok().says("beta");

        withdraw(&world, how, &["alpha", "beta"]);
        world.verify(&["refresh"]).ok();
        world.verify(&["status"]).ok().never_says("1.0.0");
        world.verify(&["suggest"]).ok().never_says("beta");
        world.verify(&["update", "--yes"]).ok().says(&format!("is {how}: it eats logs"));
        world.verify(&["list"]).ok().says("0.9.0").never_says("1.0.0");
        world.refuses(&["update", "alpha", "--yes"], how);
    }
}

#[test]
fn nothing_of_a_revoked_version_runs_or_is_read_until_it_is_updated() {
    let alpha = Draft::simple("alpha").tool("peek", "{}", "echo peeked");
    let world = World::installed(&[alpha.clone(), Draft::knowledge("notes", "page", "Advice")]);
    withdraw(&world, "revoked", &["alpha", "notes"]);
    world.verify(&["refresh"]).ok().says("alpha 1.0.0 is revoked");
    for command in [&["run", "alpha/hello", "--once"][..], &["tool", "alpha/peek"], &["runbook", "notes"]] {
        world.verify(&[command, &["--json"]].concat()).refused("revoked").says("it eats logs");
    }
    world.verify(&["card"]).ok().never_says("notes").never_says("peek");

    world.release(&[alpha.version("1.0.1")]);
    world.verify(&["update", "alpha", "--yes"]).ok();
    world.verify(&["run", "alpha/hello", "--once"]).ok().says("hello from alpha");
    world.refuses(&["install", "alpha@1.0.0", "--yes"], "revoked");
}

#[test]
fn the_owner_is_told_of_a_revocation_once() {
    let (world, webhook) = (World::installed(&[Draft::simple("alpha")]), WebHost::serve("unused"));
    world.verify(&["config", "notify", &webhook.url()]).ok();
    withdraw(&world, "revoked", &["alpha"]);
    world.verify(&["refresh"]).ok();
    world.verify(&["refresh"]).ok();
    let posts = webhook.take_requests();
    assert_eq!(posts.len(), 1, "{posts:?}");
    assert!(String::from_utf8_lossy(&posts[0].body).contains("it eats logs"), "{posts:?}");
}
