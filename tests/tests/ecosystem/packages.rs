//! The programs as people get them: a `.deb`, a tarball, and `cargo install`.

use std::fs;
use std::path::Path;
use std::process::Command;

use aromba_tests::{Container, World, binary, project, require, run};

use crate::checkout::Checkout;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Publishes, installs and runs a skill with the programs on the path, in a folder of its own.
const WHOLE_JOB: &str = r#"
mkdir job && cd job && mkdir -p skills/greet/chores
printf '%s\n' 'name = "greet"' 'kind = "chores"' 'version = "1.0.0"' 'description = "Greets"' 'min_aromba = "0.2.0"' \
    'weight.disk_mb = 1' >skills/greet/skill.toml
printf '%s\n' '#!/bin/sh' '# /// chore' '# summary = "Greets"' '# color = "green"' '# ///' 'echo "$((6 * 7)) greetings"' \
    >skills/greet/chores/now.sh
aromba-publish keygen --secrets secrets --no-password
aromba-publish build skills --sign-with secrets/release.key --out catalog --first-release
aromba-verify init "$PWD/catalog" --trust "$(sha256sum keys/root/1.json | cut -d' ' -f1)"
aromba-verify install greet --yes
aromba-verify run greet/now --once
"#;

fn do_the_whole_job(world: &World, programs: &Path) {
    let path = format!("{}:/usr/bin:/bin", programs.display());
    run(world.command("sh").args(["-ec", WHOLE_JOB]).env("PATH", path)).ok().says("42 greetings");
}

/// Leaves the packages in the world's `packages/`.
fn build_packages(world: &World) {
    let checkout = Checkout::of(world);
    run(checkout
        .script("package")
        .arg("build")
        .env("SOURCE_DATE_EPOCH", "1798900000")
        .env("DPKG_DEB_COMPRESSOR_LEVEL", "1"))
    .ok();
    fs::rename(checkout.path("dist/packages"), world.path("packages")).unwrap();
}

#[test]
fn the_deb_and_the_tarball_each_publish_install_and_run_a_skill() {
    require!("root", "dpkg-deb", "man", Container::image());
    let world = World::with_keys();
    build_packages(&world);

    run(world.command("sh").args(["-ec", "mkdir local && tar -xf packages/*.tar.gz -C local --strip-components 1"]))
        .ok();
    do_the_whole_job(&world, &world.path("local/bin"));
    run(world.command("man").args(["-M", "local/share/man", "aromba-verify-install"])).ok().says("--accept");
    assert!(world.path("local/share/zsh/site-functions/_aromba-verify").exists());

    let container = Container::boot_bare(&world);
    container.sh("for name in verify worker; do umount /usr/bin/aromba-$name; rm /usr/bin/aromba-$name; done").ok();
    container.sh("dpkg --install packages/*.deb").ok();
    container.sh(&format!("cd /root\n{WHOLE_JOB}")).ok().says("42 greetings");
    container.sh("bash -c '. /usr/share/bash-completion/completions/aromba-verify; complete -p aromba-verify'").ok();
    container.sh("test -f /usr/share/zsh/vendor-completions/_aromba-verify").ok();

    // The profile would break AppArmor 3, so it is put in place only where the ABI of AppArmor 4 is.
    container.sh("test ! -e /etc/apparmor.d/aromba-verify").ok();
    container.sh("install -D /dev/null /etc/apparmor.d/abi/4.0; dpkg --install packages/*.deb").ok();
    container.sh("grep userns, /etc/apparmor.d/aromba-verify").ok();
    container
        .sh("dpkg --remove aromba; test ! -L /etc/apparmor.d/aromba-verify; test -d /opt/aromba/skills/greet")
        .ok();
}

#[test]
fn packages_are_signed_with_the_release_key_and_its_password_and_with_no_other() {
    require!("minisign");
    let world = World::with_keys();
    let mut keygen = world.command(binary("aromba-publish"));
    run(keygen.args(["keygen", "--keys", "own", "--secrets", "own-secrets"]).env("AROMBA_KEY_PASSWORD", "two words"))
        .ok();
    let checkout = Checkout::of(&world);
    fs::copy(world.path("own/release.pub"), checkout.path("keys/release.pub")).unwrap();
    let packages = ["aromba.tar.gz", "aromba.deb"].map(|name| checkout.path("dist/packages").join(name));
    packages.iter().for_each(|package| aromba_tests::write(package, "Bytes to sign."));

    run(checkout.script_with_key("package").arg("sign")).exits(1).says("is not the key of keys/release.pub");
    let mut sign = checkout.script("package");
    sign.env("AROMBA_RELEASE_KEY", world.read("own-secrets/release.key")).env("AROMBA_KEY_PASSWORD", "two words");
    run(sign.arg("sign")).ok();
    for package in packages {
        run(world.command("minisign").args(["-V", "-p", "own/release.pub", "-m"]).arg(package))
            .ok()
            .says("aromba package");
    }
}

#[test]
fn a_tag_that_is_not_the_version_is_refused() {
    require!("dpkg");
    let world = World::with_keys();
    let checkout = Checkout::of(&world);
    run(checkout.script("package").env("AROMBA_TAG", "v0.0.1"))
        .exits(1)
        .says(&format!("not the programs' version, {VERSION}"));
    assert!(!checkout.path("dist").exists());
}

/// This installs the last commit, not the working tree.
#[test]
fn cargo_install_from_git_gives_programs_that_publish_install_and_run_a_skill() {
    require!("root", project().join(".git"));
    let world = World::with_keys();
    let url = format!("file://{}", project().display());
    // Named by its digest, each commit is a source of its own, so cargo reuses none of another's crates.
    let commit = run(Command::new("git").args(["rev-parse", "HEAD"]).current_dir(project())).ok().stdout;
    let install = |more: &[&str]| {
        let mut cargo = aromba_tests::cargo();
        cargo
            .args(["install", "--git", &url, "--rev", commit.trim(), "--locked", "--debug", "--root"])
            .arg(world.path("cargo"))
            .args(more);
        // Compiled dependencies are shared with the tests' own build, but the programs under test are not replaced.
        cargo.env("CARGO_BUILD_BUILD_DIR", binary("aromba-verify").ancestors().nth(2).unwrap());
        run(cargo.arg("--target-dir").arg(world.path("target")).current_dir(world.root()))
    };
    // Offline, cargo clones not even a local repository. Asked for a library, it clones it and stops before the registry.
    install(&["aromba-catalog"]).says("it has no binaries");
    install(&["--offline", "aromba-publish", "aromba-verify"]).ok();
    assert!(world.path("cargo/bin/aromba-worker").exists());
    do_the_whole_job(&world, &world.path("cargo/bin"));
}
