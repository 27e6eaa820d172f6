//! What a build writes, and writes again.

use std::fs;
use std::path::PathBuf;

use aromba_tests::{Draft, World, binary, project, run, tree, write};
use jiff::Timestamp;

use crate::{BUILD, Maintainer, items, released, text, unpinned};

#[test]
fn the_same_time_and_keys_give_the_same_bytes_site_included() {
    let world = World::with_keys();
    let now = Timestamp::now().as_second();
    // The copy has other file times and modes, and lists its folders in another order.
    let files = tree(&project().join("skills"));
    for (path, content) in files.iter().rev() {
        let copy = world.path("copy").join(path);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        match content.strip_prefix("-> ") {
            Some(target) => std::os::unix::fs::symlink(target, copy).unwrap(),
            None => write(copy, fs::read(project().join("skills").join(path)).unwrap()),
        }
    }
    let script =
        r#"umask "$1"; exec "$0" build "$2" --sign-with secrets/release.key --out "$3" --first-release --now "$4""#;
    let build = |umask: &str, skills: PathBuf, out: &str, locale: &str, threads: &str| {
        let mut command = world.command("sh");
        command.args(["-c", script]).arg(binary("aromba-publish")).arg(umask).arg(skills).args([out, &now.to_string()]);
        run(command.env("LC_ALL", locale).env("TZ", format!("UTC-{threads}")).env("RAYON_NUM_THREADS", threads)).ok();
        tree(&world.path(out))
    };
    let first = build("022", project().join("skills"), "one", "C", "1");
    assert!(first.contains_key(&PathBuf::from("git/index.html")));
    assert_eq!(first, build("077", world.path("copy"), "two", "tr_TR.UTF-8", "5"));
}

#[test]
fn the_index_is_compact_sorted_and_dated() {
    let world = World::with_keys();
    [Draft::simple("zebra"), Draft::simple("ant").community(), Draft::bundle("pair", &["zebra"])]
        .iter()
        .for_each(|draft| world.add(draft));
    write(world.path("skills/catalog.toml"), "valid_days = 7");
    world.build(&["--now", "2026-03-01T12:00:00.75+01:00"]).ok();
    let index = world.read_json("catalog/index.json");
    assert_eq!(Vec::from_iter(items(&index["skills"]).iter().map(|one| text(&one["name"]))), ["ant", "pair", "zebra"]);
    assert_eq!([&index["published"], &index["expires"]], ["2026-03-01T11:00:00Z", "2026-03-08T11:00:00Z"]);
    assert_eq!((&index["serial"], &index["catalog"]), (&1_772_362_800.into(), &world.fingerprint().into()));
    assert_eq!(world.entry("ant")["chores"][0]["color"], "red");
    assert!(world.entry("pair")["package"].is_null());
    assert!(!fs::read(world.path("catalog/index.json")).unwrap().contains(&b'\n'));

    world.build(&["--now", "2026-02-01"]).ok();
    assert_eq!(world.read_json("catalog/index.json")["serial"], 1_772_362_801, "a slow clock still raises the serial");
}

fn inodes(world: &World) -> Vec<(PathBuf, u64)> {
    let inode =
        |path: &PathBuf| std::os::unix::fs::MetadataExt::ino(&world.path("catalog").join(path).metadata().unwrap());
    tree(&world.path("catalog")).keys().map(|path| (path.clone(), inode(path))).collect()
}

#[test]
fn a_second_build_rewrites_only_what_changed() {
    let world = released(&[Draft::simple("still"), Draft::simple("moving")]);
    let (before, entry) = (inodes(&world), world.entry("still"));
    world.add(&Draft::simple("moving").version("1.1.0"));
    assert_eq!(world.build(&["--json"]).ok().json()["released"], serde_json::json!(["moving 1.1.0"]));
    let after = inodes(&world);
    let is_settled =
        |path: &PathBuf| ["pkg", "root", "sigs", "still", "assets"].iter().any(|top| path.starts_with(top));
    for file in before.iter().filter(|(path, _)| is_settled(path)) {
        assert!(after.contains(file), "{file:?} was rewritten or removed");
    }
    assert_eq!(world.entry("still"), entry);
}

#[test]
fn kept_pages_are_those_that_a_fresh_build_would_render() {
    let world =
        released(&[Draft::simple("a"), Draft::simple("b"), Draft::simple("c"), Draft::bundle("all", &["a", "b"])]);
    let withdraw = |how: &str| format!("[[{how}]]\nname = 'b'\nversion = '1.0.0'\nreason = 'Bad'");
    let steps: [&dyn Fn(); 7] = [
        &|| world.add(&Draft::simple("b").version("2.0.0").permissions("network = true")),
        &|| write(world.path("skills/catalog.toml"), withdraw("yanked")),
        &|| write(world.path("skills/catalog.toml"), withdraw("revoked")),
        &|| write(world.path("skills/catalog.toml"), "title = 'Renamed'\nbase_url = 'https://example.org/s'"),
        &|| fs::remove_file(world.path("catalog/a/index.html")).unwrap(),
        &|| world.add(&Draft::simple("a").community()),
        &|| fs::remove_dir_all(world.path("skills/c")).unwrap(),
    ];
    for (number, step) in steps.into_iter().enumerate() {
        step();
        let (now, fresh) = ((Timestamp::now().as_second() + 100).to_string(), format!("fresh-{number}"));
        world.build_with("release", &fresh, &["--from", "catalog", "--now", &now]).ok();
        world.build(&["--now", &now]).ok();
        let [mut kept, mut fresh] = ["catalog", &fresh].map(|folder| tree(&world.path(folder)));
        for tree in [&mut kept, &mut fresh] {
            tree.retain(|path, _| !path.starts_with("sigs") && !path.starts_with("history"));
        }
        assert_eq!(kept, fresh, "after step {number}");
    }
    assert!(!world.path("catalog/c").exists());
}

#[test]
fn only_its_own_pages_are_ever_removed() {
    let world = released(&[Draft::simple("web")]);
    write(world.path("catalog/CNAME"), "aro.mba");
    std::os::unix::fs::symlink("../secrets", world.path("catalog/door")).unwrap();
    let (mut ledger, package) = (world.read_json("catalog/.site.json"), world.entry("web")["package"]["url"].clone());
    ledger["files"] = serde_json::json!(["../pin", world.path("pin"), "door/root.key", "./root/1.json", package]);
    write(world.path("catalog/.site.json"), ledger.to_string());
    world.build(&[]).ok();
    assert!(["catalog/CNAME", "pin", "secrets/root.key"].iter().all(|path| world.path(path).exists()));
    world.check("catalog", &[]).ok();
}

#[test]
fn an_unpinned_capability_is_left_out_and_the_build_says_why() {
    let world = World::with_keys();
    world.add(&unpinned("voice", "https://example.org"));
    world.build(&[]).ok().says("voice 1.0.0 is left out").says("aromba-publish pin");
    assert!(world.entry("voice").is_null());

    write(world.path("program"), "#!/bin/sh\n");
    world.publish(&["pin", "skills/voice", "--amd64", "program", "--model", "program"]).ok();
    world.build(&[]).ok();
    let published = world.entry("voice");
    world.add(&unpinned("voice", "https://example.org").version("2.0.0"));
    world.build(&[]).ok().says("voice 2.0.0 is left out");
    assert_eq!((world.entry("voice"), &published["version"]), (published.clone(), &"1.0.0".into()));
}

#[test]
fn it_writes_into_no_folder_that_is_somebody_elses() {
    let world = World::with_keys();
    world.add(&Draft::simple("web"));
    let into = |out| ["build", "skills", "--sign-with", "secrets/release.key", "--first-release", "--out", out];
    write(world.path("blog/index.html"), "<h1>Mine</h1>");
    world.declines(&into("blog"), "out-not-a-catalog");
    write(world.path("crate/Cargo.toml"), "");
    world.declines(&into("crate"), "out-not-a-catalog").says("Cargo.toml");
    ["pages/.git/HEAD", "pages/CNAME"].iter().for_each(|path| write(world.path(path), ""));
    world.publish(&into("pages")).ok();
    world.declines(&into("."), "secret-in-public-folder");
    world.declines(&into("skills"), "out-holds-sources");

    let other = released(&[Draft::simple("web")]);
    world.declines(&into(other.path("catalog").to_str().unwrap()), "other-catalog");
}

#[test]
fn a_wrong_path_withdraws_nothing() {
    let world = released(&[Draft::simple("web"), Draft::simple("mail"), Draft::simple("guest").community()]);
    let from = |skills| ["build", skills, "--sign-with", "secrets/release.key", "--out", "catalog"];
    fs::create_dir(world.path("empty")).unwrap();
    write(world.path("bare/catalog.toml"), "title = 'Ours'");
    for (path, content) in crate::unpinned("hear", "https://files.invalid").files() {
        write(world.path("unready/hear").join(path), content);
    }
    for skills in ["empty", "bare", "unready"] {
        world.declines(&from(skills), "no-skills").says(skills);
    }
    for skills in ["skills/web", "skills/web/skill.toml", "skills/community"] {
        world.declines(&from(skills), "part-of-the-skills").says("mail");
    }
    World::with_keys().declines_to_build(&["--first-release"], "no-skills");
}

#[test]
fn builds_at_the_same_time_take_turns() {
    let world = released(&[Draft::simple("web")]);
    world.add(&Draft::simple("web").version("1.1.0"));
    let build = || world.publish(&[&BUILD[..], &["--json"]].concat()).ok().json()["serial"].as_u64().unwrap();
    let serials = std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(build)).map(|thread| thread.join().unwrap()));
    assert_eq!(std::collections::BTreeSet::from(serials).len(), 4);
    world.check("catalog", &[]).ok();
}
