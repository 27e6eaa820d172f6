//! `ci/release` against a real S3 server, whose bucket a web host serves.

use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use aromba_tests::{Draft, S3Server, WebHost, World, binary, require, run, write};

use crate::checkout::Checkout;

/// The rclone of the release job's runner.
const RCLONE: &str = "/usr/bin/rclone";

/// Takes rclone's place, and lets the client update after each step of an upload.
const WATCHER: &str = r#"#!/bin/sh -e
/usr/bin/rclone "$@"
[ -z "${AROMBA_RELEASE_KEY:-}" ]
"$CLIENT" update --yes
"$CLIENT" list | grep -o '1\.[01]\.0' >>"$SEEN"
"#;

#[test]
fn two_releases_reach_the_bucket_index_last_with_their_cache_headers() {
    require!(S3Server::program(), RCLONE, "curl");
    let world = World::with_keys();
    write(world.path("s3/bucket/skills/.well-known/security.txt"), "The host's own.");
    let (store, host) = (S3Server::serve(&world.path("s3")), WebHost::serve(world.path("s3/bucket")));
    let url = format!("{}/skills/", host.url());
    let release = |path: &str, is_first: bool| {
        let checkout = Checkout::of(&world);
        let mut script = checkout.script_with_key("release");
        script.env("AROMBA_CATALOG_URL", &url).env("AROMBA_FIRST_RELEASE", is_first.to_string());
        script.env("AROMBA_S3_BUCKET", "bucket/skills").env("AROMBA_S3_ENDPOINT", &store.url);
        script.env("AWS_ACCESS_KEY_ID", S3Server::ACCESS_KEY).env("AWS_SECRET_ACCESS_KEY", S3Server::SECRET_KEY);
        script.env("AWS_EC2_METADATA_DISABLED", "true").env_remove("AWS_CA_BUNDLE");
        script.env("CLIENT", binary("aromba-verify")).env("SEEN", world.path("seen"));
        // The scripts put `bin/` of this folder first on their path.
        run(script
            .env("AROMBA_TEST_TOOLS", world.path(path))
            .env("PATH", format!("/usr/bin:{}", env::var("PATH").unwrap())))
        .ok();
    };
    [Draft::simple("alpha"), Draft::knowledge("ferns", "ferns", "Ferns.\n")].iter().for_each(|draft| world.add(draft));
    release("plain", true);
    world.init(&url).ok();
    world.install("alpha");

    write(world.path("watched/bin/rclone"), WATCHER);
    fs::set_permissions(world.path("watched/bin/rclone"), fs::Permissions::from_mode(0o755)).unwrap();
    world.add(&Draft::simple("alpha").version("1.1.0"));
    write(world.path("skills/catalog.toml"), "[[revoked]]\nname = 'ferns'\nversion = '1.0.0'\nreason = 'Wrong'\n");
    release("watched", false);
    assert_eq!(world.read("seen"), "1.0.0\n".repeat(6) + "1.1.0\n");
    world.verify(&["install", "alpha@1.0.0", "--yes"]).ok();
    assert!(!world.path("s3/bucket/skills/.well-known/skills/ferns/SKILL.md").exists());
    assert!(world.path("s3/bucket/skills/.well-known/security.txt").exists());

    write(world.path("rclone.conf"), store.rclone_config("store"));
    let mut list = world.command(S3Server::program());
    list.args([
        "--config",
        "rclone.conf",
        "lsjson",
        "--recursive",
        "--files-only",
        "--metadata",
        "store:bucket/skills",
    ]);
    let objects = run(list.env_remove("AWS_CA_BUNDLE")).ok().json();
    let caching = |ending: &str| {
        let found =
            objects.as_array().unwrap().iter().find(|object| object["Path"].as_str().unwrap().ends_with(ending));
        found.unwrap()["Metadata"]["cache-control"].clone()
    };
    assert_eq!(
        [caching("index.json.minisig"), caching(".tar.gz")],
        ["no-cache", "public, max-age=31536000, immutable"]
    );
    assert_eq!([caching(".tar.gz.minisig"), caching("alpha/index.html")], ["public, max-age=300"; 2]);
    let index = objects.as_array().unwrap().iter().find(|object| object["Path"] == "index.json").unwrap();
    assert_eq!(index["Metadata"]["cache-control"], "no-cache");
}
