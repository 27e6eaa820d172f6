//! The manual says what the programs do. `UPDATE_SNAPSHOTS=1` writes its generated pages anew.

use std::fs;

use aromba_tests::{World, expect_file, project, require, write};

#[test]
fn the_owners_guide_works_from_top_to_bottom() {
    require!("git", "curl", "openssl");
    let world = World::official(&[]);
    fs::remove_dir_all(world.path("prefix")).unwrap();
    write(world.path("notify.sh"), "cat >>\"$0.log\"\n");
    let notify = format!("'sh {}'", world.path("notify.sh").display());
    let stand_ins = [
        ("https://aro.mba/skills/", "catalog"),
        ("FINGERPRINT", &world.fingerprint()),
        ("/root/pin", "pin"),
        ("https://ntfy.sh/my-topic", &notify),
    ];
    world.follow("docs/owner.md", &stand_ins).ok().says("% full");
    assert_eq!(crate::installed(&world), ["nextjs 1.0.1", "system 1.0.1"]);
    assert!(!fs::read(world.path("notify.sh.log")).unwrap().is_empty());
}

const COMMANDS_INTRODUCTION: &str = "# Commands

This page is made from each command's `--help`.

Results go to stdout and messages to stderr. Neither has colors or progress bars unless it is a terminal. With `--json`
stdout is one JSON document, and a failure is `{\"error\": {\"code\", \"message\", \"hint\"}}`, with a code for each cause.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | Refused, or failed |
| 2 | Wrong usage |
| 3 | Nothing changed, for want of a yes, the PIN or an approval |
| 4 | The run ended well, but with an alert |
";

/// The help of a command, and of each below it. Gives its opening, which must be what its parent lists it with.
fn describe(world: &World, words: &[&str], page: &mut String) -> String {
    let args = [&words[1..], &["--help"]].concat();
    let help = if words[0] == "aromba-verify" { world.verify(&args) } else { world.publish(&args) }.ok().stdout;
    assert!(help.contains("Example"), "{words:?} has no example");
    let is_repeated = |paragraph: &&str| words.len() > 1 && paragraph.starts_with("Global options:");
    let paragraphs = Vec::from_iter(help.trim_end().split("\n\n").filter(|paragraph| !is_repeated(paragraph)));
    let text = Vec::from_iter(paragraphs.join("\n\n").lines().map(|line| line.trim_end().to_string())).join("\n");
    *page +=
        &format!("\n{} {}\n\n```text\n{text}\n```\n", if words.len() == 1 { "##" } else { "###" }, words.join(" "));
    let listed = paragraphs.iter().filter_map(|paragraph| paragraph.strip_prefix("Commands:\n")).flat_map(str::lines);
    for (command, summary) in listed.filter_map(|line| line.trim().split_once(' ')).filter(|(name, _)| *name != "help")
    {
        let opening = describe(world, &[words, &[command]].concat(), page);
        assert_eq!(summary.trim().split(" [alias").next().unwrap(), opening, "{words:?} {command}");
    }
    paragraphs[0].into()
}

#[test]
fn the_reference_is_each_commands_help_and_each_has_an_example() {
    let (world, mut page) = (World::with_keys(), COMMANDS_INTRODUCTION.to_string());
    for program in ["aromba-verify", "aromba-publish"] {
        describe(&world, &[program], &mut page);
    }
    expect_file("docs/commands.md", &page);
}

#[test]
fn wrong_usage_is_status_2_and_json_when_that_was_asked_for() {
    let world = World::with_keys();
    world.verify(&["instal", "nginx"]).exits(2).says("install");
    world.verify(&["install", "--json"]).exits(2).refused("usage").says("NAME");
    world.publish(&["--json", "build", "--no-such"]).exits(2).refused("usage").says("--no-such");
}

#[test]
fn every_link_between_pages_leads_to_a_file() {
    let docs = fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "ARCHITECTURE.md", "keys/README.md"].map(|page| project().join(page)));
    for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains(':')) {
            assert!(page.with_file_name("").join(target).exists(), "{} links to {target}", page.display());
        }
    }
}
