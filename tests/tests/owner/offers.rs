//! What `search` and `show` tell.

use aromba_tests::{Draft, World};

use crate::{digest, networked};

#[test]
fn the_offer_gives_every_permission_in_plain_words() {
    let permissions = "paths_read = ['/var/log/nginx']\npaths_write = ['/var/tmp', '/srv/*']\nnetwork = true\n\
                       hosts = ['example.org']\nroot_commands = ['/usr/bin/systemctl']\nasks = ['nginx -t']";
    let header = "schedule = '5m'\nrequests = ['/usr/bin/systemctl restart {unit}']";
    let world = World::published(&[Draft::new("edge").permissions(permissions).chore("kick", "red", header, "true")]);
    let expected = "\
edge 1.0.0  chores, 1 MB of disk, 0 MB of memory
The edge skill of a test

Permissions
  Can read:
      /var/log/nginx
  Can write and delete in:
      /var/tmp
  Can change code and data in:
      /srv/*
  Can reach these hosts and no others:  [PIN]
      example.org
  Its red chores can have these programs run as root:  [PIN]
      /usr/bin/systemctl
  With these commands and no others:  [PIN]
      /usr/bin/systemctl restart {unit}
  Can ask these read-only questions:
      nginx -t

Chores (each starts off)
  kick  red  every 5 minutes  The kick chore

Needs    Aromba 0.2.0 or later
Consent  the PIN
Digest   ";
    assert_eq!(world.verify(&["show", "edge"]).ok().stdout, format!("{expected}{}\n", digest(&world, "edge")));
}

#[test]
fn the_offer_states_absences_and_what_any_host_includes() {
    let world = World::published(&[Draft::simple("plain").community(), networked("open")]);
    let ran = world.verify(&["show", "plain"]).ok().says("No network").says("No root commands");
    ran.says("Changes none of your files").says("nobody has reviewed it").says("hello  red");
    world.verify(&["show", "open"]).ok().says("loopback");
    world.refuses(&["show", "plian"], "unknown-skill").says("did you mean `plain`?");
}

#[test]
fn search_needs_every_word_in_any_case_and_no_network() {
    let about = |name, description: &str| Draft::simple(name).key("description", &format!("'{description}'"));
    let world = World::published(&[about("a-dump", "Backs up Postgres"), about("postgres", "Watches Überlauf 数据库")]);
    std::fs::remove_dir_all(world.path("catalog")).unwrap();
    let names = |words: &[&str]| {
        let found = world.verify(&[&["search", "--json"], words].concat()).ok().json();
        Vec::from_iter(found["skills"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap().to_string()))
    };
    assert_eq!(names(&[]), ["a-dump", "postgres"]);
    assert_eq!(names(&["POSTGRES"]), ["postgres", "a-dump"]);
    assert_eq!(names(&["postgres", "backs"]), ["a-dump"]);
    assert_eq!(names(&["überlauf", "数据"]), ["postgres"]);
    assert!(names(&["sha256"]).is_empty());
}

#[test]
fn control_characters_from_a_catalog_are_never_printed_raw() {
    let sly = Draft::knowledge("sly", "page", "text \x1b]0;title\x07 \u{9b}2J\n")
        .key("description", r#""red \u001b[31m\nPermissions \u009b \u202e""#);
    let world = World::installed(&[sly]);
    for command in [&["search"][..], &["show", "sly"], &["card"], &["runbook", "sly"], &["show", "sly", "--json"]] {
        let screen = world.attend(command).finish().ok().never_says("\nPermissions \\").stdout;
        assert!(!screen.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{screen:?}");
    }
}
