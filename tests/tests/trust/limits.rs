//! Past a limit comes a quick refusal that names it. Processor time is measured, as a busy machine stretches the clock's.

use std::fs;

use aromba_catalog::package::pack;
use aromba_tests::forge::{Forger, gzip, tar_header, tarball};
use aromba_tests::{Answer, Draft, Pace, World, binary, require, run};
use serde_json::json;
use tar::EntryType;

use crate::downloads::{capability, words};
use crate::{hosted, pinned};

const INSTALL: &[&str] = &["install", "alpha", "--yes"];

/// The verifier and its worker refuse within a second and 100 MB, say this, and change nothing.
#[track_caller]
fn refuses_quickly(world: &World, args: &[&str], code: &str, limit: &str) {
    let before = world.server_state();
    let mut timed = world.command("/usr/bin/time");
    timed.args(["-q", "-o", "cost", "-f", "%U %S %M"]).arg(binary("aromba-verify")).arg("--json").args(args);
    run(&mut timed).refused(code).says(limit);
    assert_eq!(world.server_state(), before);
    let cost = world.read("cost");
    let cost: Vec<f64> = cost.split_whitespace().map(|number| number.parse().unwrap()).collect();
    assert!(cost[0] + cost[1] < 1.0 && cost[2] * 1024.0 < 100e6, "{limit}: seconds and KiB: {cost:?}");
}

#[track_caller]
fn refuses_package(world: &World, packed: &[u8], code: &str, limit: &str) {
    Forger::new(world).package("alpha", packed).publish();
    world.verify(&["refresh"]).ok();
    refuses_quickly(world, INSTALL, code, limit);
}

#[test]
fn an_endless_response_is_cut_off_at_the_limit_of_its_file() {
    require!("/usr/bin/time");
    let (world, host) = hosted();
    for (path, code, limit) in [
        ("root/2.json", "too-large", "a root document, 64 KiB"),
        ("index.json", "too-large", "an index, 64 MiB"),
        ("/pkg/", "digest-mismatch", "larger than the signed index says"),
    ] {
        host.on(path, |_, _| Answer::new(200, "").pace(Pace::Endless));
        refuses_quickly(&world, INSTALL, code, limit);
    }
    world.build(&[]).ok();
    host.on("/sigs/", |_, _| Answer::new(200, "").pace(Pace::Endless));
    refuses_quickly(&world, INSTALL, "too-large", "a signature, 16 KiB");
}

#[test]
fn a_huge_file_in_a_folder_is_not_read() {
    require!("/usr/bin/time");
    let world = pinned();
    fs::File::create(world.path("catalog/index.json")).unwrap().set_len(1 << 32).unwrap();
    refuses_quickly(&world, INSTALL, "too-large", "an index, 64 MiB");
}

#[test]
fn a_package_with_too_large_a_signed_size_is_not_fetched() {
    require!("/usr/bin/time");
    let (world, host) = hosted();
    let mut forger = Forger::new(&world);
    forger.entry("alpha")["package"]["size"] = json!((16 << 20) + 1);
    forger.publish();
    world.verify(&["refresh"]).ok();
    refuses_quickly(&world, INSTALL, "too-large", "a packed package, 16 MiB");
    assert!(host.take_requests().iter().all(|request| !request.path.starts_with("/pkg/")));
}

#[test]
fn a_signed_gzip_bomb_is_refused() {
    require!("/usr/bin/time");
    let (world, zeros) = (pinned(), vec![0; 60 << 20]);
    let two_files = ["lib/a.sh", "lib/b.sh"].map(|path| (path, EntryType::Regular, &zeros[..]));
    refuses_package(&world, &tarball(two_files), "too-large", "an unpacked package, 64 MiB");
    let boast = tar_header("skill.toml", EntryType::Regular, u64::MAX);
    refuses_package(&world, &gzip(boast.as_bytes()), "too-large", "an unpacked package, 64 MiB");
    refuses_package(&world, &gzip(&zeros), "package-trailing-data", "data after its end");
}

#[test]
fn too_many_files_or_too_large_a_manifest_header_or_schema_are_refused() {
    require!("/usr/bin/time");
    let (world, alpha, long) = (pinned(), || Draft::simple("alpha"), "x".repeat(64 << 10));
    let crowded = (0..2000).fold(alpha(), |draft, number| draft.file(&format!("lib/{number}.sh"), ""));
    let nine: serde_json::Map<_, _> = (0..9).map(|at| (format!("a{at}"), json!({ "type": "string" }))).collect();
    for (draft, code, limit) in [
        (crowded, "too-many-files", "a package, 2000"),
        (alpha().key("license", &format!("'{long}'")), "too-large", "a manifest, 64 KiB"),
        (alpha().chore("long", "green", &format!("# {long}"), "true"), "too-large", "a chore header, 64 KiB"),
        (alpha().tool("long", &" ".repeat(64 << 10), "true"), "too-large", "a tool schema, 64 KiB"),
        (alpha().tool("wide", &json!(nine).to_string(), "true"), "bad-schema", "the limit of 8"),
    ] {
        refuses_package(&world, &pack(&draft.files()).unwrap(), code, limit);
    }
}

#[test]
fn a_capabilitys_file_ends_where_the_budget_does() {
    require!("/usr/bin/time");
    let (world, host, install) = capability(b"a model");
    world.verify(&["config", "skills_budget_mb", "120"]).ok();
    host.on("/model", |_, _| Answer::new(200, "").pace(Pace::Endless));
    refuses_quickly(&world, &words(&install), "too-large", "what is left of the skills budget");
}
