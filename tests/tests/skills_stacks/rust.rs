use std::process::Command;

use aromba_tests::{run, write};

#[test]
fn only_a_dead_target_that_cargo_alone_filled_is_taken() {
    let server = server!("rust");
    let project = server.world.path("hello");
    write(project.join("Cargo.toml"), "[package]\nname = 'hello'\nedition = '2021'\n[workspace]\n");
    write(project.join("src/main.rs"), "fn main() { std::thread::sleep(std::time::Duration::from_secs(600)) }");
    write(project.join("examples/demo.rs"), "fn main() {}");
    for arguments in ["build", "build --release --target host-tuple --bins --examples --timings", "doc"] {
        let mut cargo = Command::new(env!("CARGO"));
        run(cargo.args(arguments.split(' ')).args(["--offline", "--target-dir", "target"]).current_dir(&project)).ok();
    }
    for (name, script) in [
        ("old", ""),
        ("running", ""),
        ("installed", "ln -s /srv/installed/target/debug/hello /usr/local/bin"),
        ("with-data", "touch target/debug/bot.sqlite"),
        ("in-triple", "cd target/*-linux-*/release; touch bot.sqlite"),
        ("by-example", "cd target/*-linux-*/release; touch examples/bot.sqlite"),
        ("in-folder", "mkdir -p target/data/build; touch target/data/build/orders"),
        ("settings", "mkdir target/debug/conf.d; touch target/debug/conf.d/bot"),
        ("script", "install /dev/null target/debug/start.sh"),
        ("unlocked", "rm Cargo.lock"),
        ("maven", "rm target/CACHEDIR.TAG target/.rustc_info.json"),
    ] {
        server.sh_in(&format!("/srv/{name}"), &format!("cp -a /world/hello/. .\n{script}"));
    }
    // Neither its folder nor its arguments name the project.
    server.start("/", "env PATH=/srv/running/target/debug hello");
    server.wait_until("pgrep -x hello");
    server.age("/srv", 200);

    server
        .quiet("rust/dead-targets")
        .says("Cleared /srv/old/target")
        .says("Kept /srv/running/target: a process uses")
        .says("Kept /srv/installed/target: a service")
        .says("Kept /srv/with-data/target: it holds files")
        .says("Kept /srv/in-triple/target: it holds files")
        .says("Kept /srv/by-example/target: it holds files")
        .says("Kept /srv/in-folder/target: it holds files that Cargo did not put there, such as data/build/orders")
        .says("Kept /srv/settings/target: it holds files")
        .says("Kept /srv/script/target: it holds files")
        .says("Kept /srv/unlocked/target: without Cargo.toml and Cargo.lock")
        .says("Kept /srv/maven/target: Cargo did not make it");
    assert!(server.is_empty("/srv/old/target") && server.path("/srv/old/src/main.rs").exists());
    assert_eq!(server.sh("ls /srv/*/target/debug/hello | wc -l").ok().stdout, "10\n");
}

#[test]
fn unused_crates_go_and_git_dependencies_and_programs_stay() {
    let server = server!("rust");
    for file in ["registry/cache/index/a.crate", "registry/src/index/a/lib.rs", "git/db/a/HEAD", "bin/tool"] {
        server.write(&format!("/root/.cargo/{file}"), "1");
    }
    server.quiet("rust/registry-cache").says("written in the last hour").says("Freed 0 B");
    server.age("/root/.cargo", 40);
    server.quiet("rust/registry-cache").says("Cleared /root/.cargo/registry/src");
    assert_eq!(server.sh_in("/root/.cargo", "find * -type f").stdout, "bin/tool\ngit/db/a/HEAD\n");
}
