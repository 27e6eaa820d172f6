//! Our files, against Debian's minisign and GNU tar.

use aromba_tests::{Draft, Ran, World, binary, require, run, tree};

use crate::{Maintainer, released, text};

/// A line of shell, in which `$0` is the publisher.
fn shell(world: &World, line: &str) -> Ran {
    run(world.command("sh").args(["-ec", line]).arg(binary("aromba-publish")))
}

#[test]
fn minisign_accepts_the_index_each_package_and_the_root() {
    require!("minisign");
    let world = released(&[Draft::simple("web")]);
    let (fingerprint, package) = (world.fingerprint(), world.entry("web")["package"]["url"].clone());
    let verify = |path: &str| shell(&world, &format!("minisign -V -H -p keys/release.pub -m catalog/{path}")).ok();
    verify("index.json").says(&format!("Trusted comment: aromba index {fingerprint} "));
    verify(text(&package)).says(&format!("Trusted comment: aromba skill {fingerprint} web 1.0.0\n"));
    let root_key = world.read_json("keys/root/1.json")["root_keys"][0].clone();
    shell(&world, &format!("minisign -V -P {root_key} -m catalog/root/1.json -x catalog/root/1.*.minisig")).ok();
    shell(&world, "echo >>catalog/index.json; minisign -V -p keys/release.pub -m catalog/index.json").exits(1);
}

#[test]
fn minisign_signs_with_our_keys_and_we_accept_its_signature() {
    require!("minisign");
    let world = World::with_keys();
    world.add(&Draft::simple("web"));
    let encrypted = "rm -r keys secrets catalog; AROMBA_KEY_PASSWORD=sesame \"$0\" keygen --secrets secrets";
    for keygen in [":", encrypted] {
        let script = r#"
            AROMBA_KEY_PASSWORD=sesame "$0" build skills --sign-with secrets/release.key --out catalog --first-release
            cd catalog; comment=$(sed -n 's/^trusted comment: //p' index.json.minisig); rm index.json.minisig
            echo sesame | minisign -S -s ../secrets/release.key -m index.json -t "$comment"
            cp index.json.minisig sigs/*"#;
        shell(&world, &format!("{keygen}{script}")).ok();
        let signature = world.read("catalog/index.json.minisig");
        assert!(signature.contains("signature from minisign secret key"));
        world.check("catalog", &[]).ok();
    }
}

#[test]
fn we_sign_with_minisigns_keys_encrypted_or_not() {
    require!("minisign");
    let world = released(&[Draft::simple("web")]);
    for (name, flag) in [("plain", "-W"), ("locked", "")] {
        let script = format!(
            r#"printf 'sesame\nsesame\n' | minisign -G {flag} -s secrets/{name}.key -p {name}.pub
            "$0" rotate --sign-with secrets/root.key --add-release-key {name}.pub
            AROMBA_KEY_PASSWORD=sesame "$0" build skills --sign-with secrets/{name}.key --out catalog
            minisign -V -p {name}.pub -m catalog/index.json"#
        );
        shell(&world, &script).ok();
    }
}

#[test]
fn gnu_tar_lists_and_unpacks_a_package() {
    require!("tar", "gzip");
    let world = released(&[Draft::simple("web").file("README.md", "# Web\n")]);
    let ran = shell(&world, "TZ=UTC tar --numeric-owner -tvzf catalog/pkg/*.gz | tr -s ' ' | cut -d' ' -f1,2,4-").ok();
    let expected = "-rw-r--r-- 0/0 1970-01-01 00:00 README.md
-rwxr-xr-x 0/0 1970-01-01 00:00 chores/hello.sh
-rw-r--r-- 0/0 1970-01-01 00:00 skill.toml
";
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), (expected, ""));
    shell(&world, "mkdir out; tar -xzf catalog/pkg/*.gz -C out").ok();
    assert_eq!(tree(&world.path("out")), tree(&world.path("skills/web")));
}
