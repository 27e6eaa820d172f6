//! `pin`.

use aromba_catalog::Digest;
use aromba_tests::{Draft, WebHost, World, write};

use crate::{Maintainer, unpinned};

/// The head of a Linux program for the machine of this number.
fn program(machine: u8) -> Vec<u8> {
    [&b"\x7fELF\x02\x01\x01"[..], &[0; 9], &[2, 0, machine, 0]].concat()
}

#[test]
fn it_writes_true_digests_and_sizes_and_keeps_the_comments() {
    let world = World::with_keys();
    world.add(&unpinned("voice", "https://example.org"));
    let files = [("amd64", program(62)), ("arm64", program(183)), ("model", vec![7; (3 << 20) + 1])];
    files.iter().for_each(|(name, bytes)| write(world.path(name), bytes));
    world.publish(&["pin", "skills/voice", "--amd64", "amd64", "--model", "model"]).ok();
    world.publish(&["pin", "skills/voice", "--arm64", "arm64"]).ok();
    assert!(world.read("skills/voice/skill.toml").contains("{arch}' # ours\n"));

    world.build(&[]).ok().never_says("warning");
    let entry = world.entry("voice");
    for (key, (_, bytes)) in ["binary_amd64", "binary_arm64", "model_sha256"].into_iter().zip(files) {
        assert_eq!(entry["capability"][key], Digest::of(&bytes).to_string());
    }
    assert_eq!([&entry["capability"]["model_mb"], &entry["weight"]["disk_mb"]], [4.0, 5.0]);
}

#[test]
fn with_no_file_it_downloads_what_the_host_has() {
    let world = World::with_keys();
    let host = WebHost::serve(world.path("host"));
    world.add(&unpinned("voice", &host.url()));
    world.declines(&["pin", "skills/voice"], "download-missing");
    write(world.path("host/program-amd64"), program(62));
    world.declines(&["pin", "skills/voice"], "download-missing").says("model.bin");
    write(world.path("host/model.bin"), "weights");
    world.publish(&["pin", "skills/voice"]).ok().says("does not serve").says(&Digest::of(b"weights").to_string());
    world.build(&[]).ok();
    assert!(world.entry("voice")["capability"]["binary_arm64"].is_null());
}

#[test]
fn what_is_plainly_the_wrong_file_gets_no_digest() {
    let world = World::with_keys();
    world.add(&unpinned("voice", "https://example.org"));
    world.add(&Draft::simple("web"));
    write(world.path("arm64"), program(183));
    write(world.path("page"), "<!DOCTYPE html><title>Sign in</title>");
    world.declines(&["pin", "skills/voice", "--amd64", "arm64"], "wrong-architecture");
    world.declines(&["pin", "skills/voice", "--arm64", "arm64", "--model", "page"], "wrong-file");
    world.declines(&["pin", "skills/web", "--arm64", "arm64"], "no-capability-address");
}
