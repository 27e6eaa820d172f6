//! `ci/release` and `ci/review`, against a host that is replaced whole at each deployment, as GitHub Pages is.

use std::fs;

use aromba_tests::{Draft, Ran, WebHost, World, require, run, tree};

use crate::checkout::Checkout;

struct Pages {
    world: World,
    host: WebHost,
}

impl Pages {
    fn new(world: World) -> Self {
        world.add(&Draft::simple("alpha"));
        world.add(&Draft::knowledge("ferns", "ferns", "Ferns.\n"));
        fs::create_dir_all(world.path("www/skills")).unwrap();
        Self { host: WebHost::serve(world.path("www")), world }
    }

    fn url(&self) -> String {
        format!("{}/skills", self.host.url())
    }

    fn build(&self, checkout: &Checkout, is_first: bool) -> Ran {
        let mut script = checkout.script_with_key("release");
        run(script.arg("build").env("AROMBA_CATALOG_URL", self.url()).env("AROMBA_FIRST_RELEASE", is_first.to_string()))
    }

    fn check(&self, checkout: &Checkout) -> Ran {
        run(checkout
            .script("release")
            .arg("check")
            .env("AROMBA_CATALOG_URL", self.url())
            .env("AROMBA_DEPLOY_WAIT", "0"))
    }

    /// The workflow's three steps, from an empty checkout.
    fn release(&self, is_first: bool) -> Ran {
        let (checkout, live) = (Checkout::of(&self.world), self.world.path("www/skills"));
        self.build(&checkout, is_first).ok();
        fs::remove_dir_all(&live).unwrap();
        run(self.world.command("cp").arg("-r").arg(checkout.path("dist/catalog")).arg(live)).ok();
        self.check(&checkout)
    }
}

#[test]
fn two_releases_from_empty_checkouts_keep_the_history_and_a_client_follows() {
    require!("curl");
    let pages = Pages::new(World::with_keys());
    let world = &pages.world;
    pages.release(true).ok();
    world.init(&pages.url()).ok();
    world.install("alpha");

    world.add(&Draft::simple("alpha").version("1.1.0"));
    pages.release(false).ok();
    world.verify(&["update", "--yes"]).ok();
    world.verify(&["list"]).ok().says("1.1.0");
    world.verify(&["install", "alpha@1.0.0", "--yes"]).ok();
    world.verify(&["list"]).ok().says("1.0.0");
}

#[test]
fn a_host_with_no_catalog_is_not_taken_for_a_first_release() {
    let pages = Pages::new(World::with_keys());
    let checkout = Checkout::of(&pages.world);
    pages.build(&checkout, false).exits(1).says("holds no catalog");
    assert!(tree(&checkout.path("dist")).is_empty());
}

#[test]
fn a_deployment_that_never_arrives_fails_the_run() {
    require!("curl");
    let pages = Pages::new(World::with_keys());
    pages.release(true).ok();
    let checkout = Checkout::of(&pages.world);
    pages.build(&checkout, false).ok();
    pages.check(&checkout).exits(1).says("is not the index that was just built");
}

#[test]
fn a_root_near_its_end_fails_the_run_but_only_after_the_release() {
    require!("curl");
    let world = World::with_keys();
    ["keys", "secrets"].iter().for_each(|folder| fs::remove_dir_all(world.path(folder)).unwrap());
    let made = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * 670)).to_string();
    world.publish(&["keygen", "--keys", "keys", "--secrets", "secrets", "--no-password", "--now", &made]).ok();
    let pages = Pages::new(world);
    pages.release(true).exits(1).says("the release is live, but the root expires");
    pages.world.init(&pages.url()).ok();
}

#[test]
fn a_pull_request_gets_annotations_and_a_summary_of_widened_permissions_without_the_key() {
    require!("curl");
    let pages = Pages::new(World::with_keys());
    pages.release(true).ok();
    let world = &pages.world;
    world.add(&Draft::simple("alpha").version("1.1.0").permissions("network = true"));
    let checkout = Checkout::of(world);
    let mut review = checkout.script("review");
    review.env("AROMBA_CATALOG_URL", pages.url()).env("GITHUB_STEP_SUMMARY", world.path("summary.md"));
    run(&mut review).ok().says("::warning file=skills/alpha/skill.toml,line=");
    assert!(world.read("summary.md").contains("wider permissions"));
}
