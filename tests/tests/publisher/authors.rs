//! `new`, `try`, `asks`, and the program's own help.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};

use aromba_catalog::commands::{ACTIONS, READ_ONLY};
use aromba_tests::{Draft, Ran, World, binary, eventually, run, tree, write};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::{Maintainer, items, rules};

/// `try`, which must leave no temporary file behind.
fn attempt(world: &World, args: &[&str]) -> Ran {
    fs::create_dir_all(world.path("tmp")).unwrap();
    let ran = run(world.command(binary("aromba-publish")).arg("try").args(args).env("TMPDIR", world.path("tmp")));
    assert_eq!(fs::read_dir(world.path("tmp")).unwrap().count(), 0);
    assert!(world.server_state().is_empty());
    ran
}

#[test]
fn a_new_skill_of_each_kind_lints() {
    let world = World::with_keys();
    for (name, kind) in
        [("git", "chores"), ("nginx", "integration"), ("a", "knowledge"), ("b", "bundle"), ("c", "capability")]
    {
        world.publish(&["new", name, "--kind", kind]).ok();
    }
    let ran = world.publish(&["lint", "--json"]).ok();
    assert_eq!((rules(&ran, "warning"), &ran.json()["skills"]), (vec!["unpinned".into()], &5.into()));
    world.declines(&["new", "git"], "skill-exists");
    world.declines(&["new", "My Skill"], "bad-name");
    world.declines(&["new", "pkg"], "bad-name");
}

#[test]
fn a_new_skill_runs() {
    let world = World::with_keys();
    world.publish(&["new", "mine"]).ok();
    attempt(&world, &["skills/mine", "hello"]).ok().says("Entries in /var/tmp");
    attempt(&world, &["skills/mine", "hello", "most=-1"]).exits(4).says("more than -1");
    attempt(&world, &["skills/mine", "hello", "most=many", "--json"]).refused("bad-param");
    attempt(&world, &["skills/mine", "hallo", "--json"]).refused("unknown-chore").says("the chore hello");

    world.publish(&["new", "service", "--kind", "integration"]).ok();
    write(world.path("token"), "s3cr3t-value");
    attempt(&world, &["skills/service", "hello"]).ok().says("no token yet");
    attempt(&world, &["skills/service", "hello", "--secret", "token=token"]).ok().says("The token is set");
}

#[test]
fn try_is_the_real_cage() {
    let world = World::with_keys();
    let peek = format!("cat {} || echo hidden", world.path("pin").display());
    let skill = Draft::new("web").chore("peek", "green", "", &peek).tool(
        "greet",
        r#"{"who": {"type": "string"}}"#,
        "echo hi $T_WHO",
    );
    world.add(&skill);
    attempt(&world, &["skills/web", "peek", "--json"]).ok().says("hidden").never_says(World::PIN).json();
    attempt(&world, &["skills/web", "greet", "--args", r#"{"who": "you"}"#]).ok().says("hi you");

    world.add(&skill.permissions("paths_read = ['/']"));
    attempt(&world, &["skills/web", "peek", "--json"]).refused("lint-failed");
}

#[test]
fn try_asks_before_a_chore_that_is_not_green() {
    let world = World::with_keys();
    let folder = world.path("scratch");
    fs::create_dir(&folder).unwrap();
    let body = format!("echo changed >{}/file", folder.display());
    world.add(&Draft::new("web").permissions(&format!("paths_write = [{folder:?}]")).chore("change", "red", "", &body));
    attempt(&world, &["skills/web", "change", "--json"]).refused("needs-yes").exits(3);
    assert!(tree(&folder).is_empty());
    attempt(&world, &["skills/web", "change", "--yes"]).ok();
    assert_eq!(fs::read_to_string(folder.join("file")).unwrap(), "changed\n");
}

#[test]
fn try_that_is_interrupted_leaves_no_folder() {
    let world = World::with_keys();
    let (folder, temporary) = (world.path("scratch"), world.path("tmp"));
    [&folder, &temporary].into_iter().for_each(|made| fs::create_dir(made).unwrap());
    let body = format!("touch {}/began; sleep 600", folder.display());
    world.add(&Draft::new("web").permissions(&format!("paths_write = [{folder:?}]")).chore("wait", "red", "", &body));
    for signal in [Signal::INT, Signal::KILL] {
        let mut command = world.command(binary("aromba-publish"));
        command.args(["try", "skills/web", "wait", "--yes"]).env("TMPDIR", &temporary).process_group(0);
        let mut trial = command.spawn().unwrap();
        eventually("the chore runs", || fs::remove_file(folder.join("began")).is_ok());
        // A terminal sends Ctrl-C to the whole group.
        kill_process_group(Pid::from_child(&trial), signal).unwrap();
        assert_eq!(trial.wait().unwrap().signal(), Some(signal.as_raw()));
        eventually("the folder is gone", || fs::read_dir(&temporary).unwrap().count() == 0);
    }
}

#[test]
fn asks_prints_both_tables() {
    let world = World::with_keys();
    let (page, json) = (world.publish(&["asks"]).ok().stdout, world.publish(&["asks", "--json"]).ok().json());
    for (key, table) in [("asks", READ_ONLY), ("requests", ACTIONS)] {
        assert_eq!(items(&json[key]).len(), table.rows.len());
        assert!(table.rows.iter().all(|row| page.contains(&format!("  {}\n", row.command))));
    }
}

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let world = World::with_keys();
    for program in ["aromba-publish", "aromba-verify"] {
        let ask = |args: &[&str]| run(world.command(binary(program)).args(args)).ok();
        ask(&["generate", "manual"]);
        let help = ask(&["--help"]).says("Example:").never_says("generate").stdout;
        let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
        let completions = fs::read_to_string(world.path(format!("manual/completions/{program}.bash"))).unwrap();
        for command in listed.filter_map(|line| line.split_whitespace().next()).filter(|command| *command != "help") {
            ask(&[command, "--help"]).says("\nExample").says("--json");
            assert!(world.path(format!("manual/man/{program}-{command}.1")).exists());
            assert!(completions.contains(command));
        }
    }
}
