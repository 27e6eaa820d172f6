//! `chore on`, `off`, `set` and `list`.

use aromba_tests::{Draft, World, binary, run};
use serde_json::json;

use crate::server::{Server, each};

const PARAMS: &str = "schedule = '5m'\n[params]
    word = { type = 'string', about = 'What to say' }
    times = { type = 'integer', default = 3 }
    places = { type = 'path', list = true, default = [] }";

fn server() -> Server {
    Server::with_chore("green", PARAMS, r#"echo "$P_WORD|$P_TIMES|$P_PLACES""#)
}

#[test]
fn a_chore_starts_off_and_once_leaves_it_off() {
    let server = Server::with_chore("green", "", "echo ran");
    server.refusal("run t/c", "chore-off");
    server.say("run t/c --once").ok().says("ran");
    server.refusal("run t/c", "chore-off");
    server.say("chore on t").ok().says("`notify` is not set");
    server.say("run t/c").ok();
    assert_eq!(server.json("chore on t/c")["chores"][0]["changed"], false);
    server.say("chore off t/c").ok();
    server.refusal("run t/c", "chore-off");
    assert_eq!(server.say("run t/c --scheduled").ok().stdout, "");
    assert_eq!(server.json("receipts t/c")["receipts"].as_array().unwrap().len(), 2);
}

#[test]
fn parameters_arrive_as_text_and_a_repeated_key_makes_a_list() {
    let server = server();
    server.sh("mkdir 'a b' c");
    let [a, c] = ["a b", "c"].map(|name| server.project(name).display().to_string());
    let places = [&a, &c].map(|place| format!("places={place}"));
    server.verify(&["chore", "set", "t/c", "word=$(id) `x` = 'y'", "times=07", &places[0], &places[1]]).ok();
    assert_eq!(server.json("run t/c --once")["output"], format!("$(id) `x` = 'y'|7|{a}\n{c}\n"));

    server.say("chore set t places= word=w --unset times").ok();
    assert_eq!(server.json("run t/c --once")["output"], "w|3|\n");
    server.say("chore list t/c").ok().says("What to say");
}

#[test]
fn a_bad_setting_is_named_and_changes_nothing() {
    let server = server();
    server.refusal("chore on t/c", "missing-param").says("What to say");
    server.refusal("run t/c --once", "missing-param").says("chore set t/c word=VALUE");
    server.refusal("chore set t/c word=ok times=many", "bad-param").says("not a whole number");
    server.refusal("chore set t/c word=a word=b", "bad-param").says("takes one value");
    server.refusal("chore set t/c places=/etc", "bad-param").says("outside");
    server.refusal("chore set t/c wrod=x", "unknown-param").says("did you mean `word`");
    server.refusal("chore set t/c --unset wrod", "unknown-param");
    server.refusal("chore on t/d", "unknown-chore").says("t/c");
    server.refusal("chore on u/c", "not-installed");
    server.say("chore set t/c --schedule 7m").exits(2).says("divide the hour");
    server.say("run ../t/c").exits(2);
}

#[test]
fn a_bare_skill_turns_on_what_is_ready_and_gives_no_timer_to_a_chore_that_had_none() {
    let server = Server::with(|draft| draft.chore("c", "green", PARAMS, "").chore("manual", "green", "", ""));
    server.say("chore on t").ok().says("t/c stays as it is");
    server.say("chore set t --schedule hourly").ok();
    let chores = &server.json("chore list")["chores"];
    assert_eq!([&chores[0]["on"], &chores[0]["schedule"]], [&json!(false), &json!("hourly")]);
    assert_eq!([&chores[1]["on"], &chores[1]["schedule"]], [&json!(true), &json!(null)]);
}

#[test]
fn the_owners_timeout_holds() {
    let server = Server::with_chore("green", "", "sleep 600");
    server.say("chore set t/c --timeout 1s").ok();
    server.say("run t/c --once --json").exits(1).refused("timed-out");
}

#[test]
fn an_update_keeps_what_was_set_and_forgets_what_is_gone() {
    let server = Server::with(|draft| draft.chore("c", "green", PARAMS, "").chore("old", "green", "", "alert x"));
    server.say("chore set t/c word=kept times=9").ok();
    server.say("chore on t").ok();
    server.say("run t/old").exits(4);

    let word = "[params]\nword = { type = 'string' }";
    let next = Draft::new("t").version("2.0.0").chore("c", "green", word, "echo $P_WORD").chore("new", "green", "", "");
    server.update_to(&next);
    assert_eq!(server.json("run t/c")["output"], "kept\n");
    server.refusal("run t/new", "chore-off");

    server.update_to(&server.draft.clone().version("3.0.0"));
    server.refusal("run t/old", "chore-off");
    assert_eq!(server.json("chore list t/c")["chores"][0]["params"]["times"], json!(["3"]));
    assert_eq!(server.json("status")["alerts"], json!([]));
}

#[test]
fn under_a_prefix_the_cron_line_is_printed_and_works_whatever_the_prefix_is_called() {
    let world = World::with_keys();
    world.release(&[Draft::new("t").chore("c", "green", "schedule = '5m'", "echo ran")]);
    let prefix = world.path("it's 100% $HOME; `x`");
    let verify = |args: &[&str]| run(world.command(binary("aromba-verify")).env("AROMBA_PREFIX", &prefix).args(args));
    verify(&["init", "catalog", "--trust", &world.fingerprint()]).ok().says("refresh daily");
    verify(&["install", "t", "--yes"]).ok();

    let line = verify(&["chore", "on", "t/c"]).ok().stdout;
    let command = line.strip_prefix("*/5 * * * * ").unwrap();
    assert_eq!(command.matches('%').count(), command.matches(r"\%").count(), "cron ends a command at a bare %");
    assert_eq!(run(world.command("sh").args(["-c", &command.replace(r"\%", "%")])).ok().stdout, "");
    assert_eq!(each(&verify(&["receipts", "--json"]).json()["receipts"], "/trigger"), ["schedule"]);
    verify(&["chore", "set", "t/c", "--schedule", "weekly"]).ok().says(" 4 * * 0 ");
}

#[test]
fn a_type_with_brackets_or_a_default_that_is_a_list_makes_a_list() {
    let header =
        "schedule = '1d'\nparams.a = { type = 'integer[]' }\nparams.b = { type = 'string', default = ['x', 'y'] }";
    let server = Server::with_chore("green", header, r#"echo "$P_A|$P_B""#);
    server.say("chore set t/c a=1 a=2").ok();
    assert_eq!(server.json("run t/c --once")["output"], "1\n2|x\ny\n");
    assert_eq!(server.json("chore list t/c")["chores"][0]["schedule"], "daily");
}
