//! Every other command, on small inputs and large ones.

use std::fs;

use aromba_tests::{Draft, World, project, write};

use crate::catalogs::{self, name};
use crate::measure::{Contender, heading, medians, ms, ratio, ratio_heading, shell};
use crate::peers::BUILD;

/// Each with the command that takes it back, if it needs one before its next turn.
const COMMANDS: &[(&str, &str)] = &[
    ("run empty/nothing", ""),
    ("tool empty/nothing", ""),
    ("status", ""),
    ("list", ""),
    ("chore list", ""),
    ("receipts", ""),
    ("verify", ""),
    ("card", ""),
    ("runbook notes", ""),
    ("explain empty/nothing", ""),
    ("doctor", ""),
    ("freeze", ""),
    ("apply lock", ""),
    ("search backup", ""),
    ("show empty", ""),
    ("suggest", ""),
    ("refresh", ""),
    ("update", ""),
    ("install spare --yes", "remove spare --yes"),
    ("remove spare --yes", "install spare --yes"),
    ("disable notes", "enable notes"),
    ("chore on empty", "chore off empty"),
];

/// A server with the official catalog and `more` made-up skills, of which it has installed `installed`.
fn server(more: usize, installed: usize) -> World {
    let world = catalogs::sources(more);
    shell(&world, &format!("cp -a {}/skills/. skills", project().display()));
    world.release(&[catalogs::empty(), Draft::knowledge("notes", "page", "# Notes\n"), Draft::simple("spare")]);
    world.init("catalog").ok();
    let names: Vec<String> = (0..installed).map(name).chain(["empty".into(), "notes".into()]).collect();
    let names = names.iter().map(String::as_str);
    world.verify(&Vec::from_iter(["install", "--yes"].into_iter().chain(names.clone()))).ok();
    world.verify(&Vec::from_iter(["chore", "on"].into_iter().chain(names.filter(|name| *name != "notes")))).ok();
    write(world.path("lock"), world.verify(&["freeze"]).ok().stdout);
    world
}

/// Five-minute runs fill a chore's journal to its cap long before a year is over.
fn fill_journal(world: &World) {
    world.verify(&["run", "empty/nothing"]).ok();
    let folder = world.path("prefix/var/lib/aromba/receipts/empty/nothing");
    let line = fs::read_to_string(folder.join("current.jsonl")).unwrap();
    let id = line.split('"').nth(3).unwrap();
    let per_file = aromba_catalog::limits::RECEIPTS_BYTES as usize / 2 / line.len() * 9 / 10;
    for (part, file) in ["previous.jsonl", "current.jsonl"].into_iter().enumerate() {
        let renamed = |number| line.replace(id, &format!("{}{:06x}", &id[..id.len() - 6], part * per_file + number));
        write(folder.join(file), (0..per_file).map(renamed).collect::<String>());
    }
}

/// One job's time and memory in each world.
fn row<const N: usize>(job: &str, turns: usize, mut contenders: [Contender; N], worlds: &[World; N]) {
    let times = medians(turns, contenders.each_mut());
    let cells = contenders.iter_mut().zip(worlds).zip(times);
    let cells = cells.map(|((one, world), time)| format!("{}, {:.0} MB", ms(time), one.peak_mb(world)));
    println!("| {job} | {} |", Vec::from_iter(cells).join(" | "));
}

pub fn commands() {
    let worlds = [server(0, 0), server(1000, 0), server(10_000, 0), server(200, 20), server(200, 200), server(0, 0)];
    fill_journal(&worlds[5]);
    heading(&[
        "Command",
        "Official catalog",
        "1,000 skills",
        "10,000 skills",
        "20 installed",
        "200 installed",
        "A year of receipts",
    ]);
    for (command, reset) in COMMANDS {
        let words = |line: &'static str| Vec::from_iter(line.split(' '));
        let contenders = worlds.each_ref().map(|world| match *reset {
            "" => Contender::verify(world, &words(command)),
            _ => Contender::verify(world, &words(command)).after(move || drop(world.verify(&words(reset)).ok())),
        });
        row(&format!("`{command}`"), 15, contenders, &worlds);
    }
}

pub fn publisher() {
    let worlds = [server(0, 0), server(1000, 0), server(10_000, 0)];
    heading(&["Command", "Official catalog", "1,000 skills", "10,000 skills"]);
    for job in ["lint", "check", "build, nothing changed", "build, first"] {
        let contenders = worlds.each_ref().map(|world| {
            let publish = |args: &[&str]| Contender::program(world, "aromba-publish", args);
            match job {
                "lint" => publish(&["lint", "skills"]),
                "check" => publish(&["check", "catalog", "--trust", &world.fingerprint()]),
                "build, first" => {
                    publish(&[BUILD, &["--first-release"]].concat()).after(|| shell(world, "rm -rf catalog"))
                }
                _ => publish(BUILD).after(|| {}),
            }
        });
        row(job, 3, contenders, &worlds);
    }
}

pub fn undo() {
    let world = World::with_keys();
    let folder = world.path("project");
    for number in 0..50_000 {
        write(folder.join(format!("{}/{}/{number}.js", number / 1000, number / 20 % 50)), format!("{number:2000}"));
    }
    let edit = format!("stamp=$(date +%N); for file in {}/0/*/*; do echo $stamp >\"$file\"; done", folder.display());
    let draft = Draft::new("edit").permissions(&format!("paths_write = [{folder:?}]"));
    world.release(&[draft.chore("files", "red", "", &edit)]);
    world.init("catalog").ok();
    world.install("edit");

    let red_run = ["run", "edit/files", "--once", "--approve", "--json"];
    let forget = || shell(&world, "rm -rf prefix/var/lib/aromba/snapshots/edit copy");
    let mut snapshot = Contender::verify(&world, &red_run).after(forget);
    let mut copy = Contender::program(&world, "cp", &["-a", "project", "copy"]).after(forget);
    let note_run = || write(world.path("id"), world.verify(&red_run).ok().json()["id"].as_str().unwrap());
    let undo =
        format!("read -r id <id || true; exec {} undo \"$id\" --yes", aromba_tests::binary("aromba-verify").display());
    let mut undo = Contender::script(&world, &undo).after(note_run);
    let peak = snapshot.peak_mb(&world);
    let [snapshot, copy, undo] = medians(3, [&mut snapshot, &mut copy, &mut undo]);
    ratio_heading();
    ratio(
        &format!("A red run on 50,000 files of 2 kB, with its durable snapshot, in {peak:.0} MB"),
        snapshot,
        "`cp -a`, with no fsync",
        copy,
        1.0,
    );
    ratio("`undo` of its 1,000 changes", undo, "`cp -a`, with no fsync", copy, 1.0);
}

pub fn logs() {
    let nginx = r#"192.0.2.1 - - [02/Jan/2027:15:00:00 +0000] "GET /some/page HTTP/1.1" 200 612 "-" "Mozilla/5.0""#;
    let caddy = r#"{"level":"info","ts":1798902000.5,"logger":"http.log.access","msg":"handled request","request":{"uri":"/"},"status":200}"#;
    heading(&["Watcher", "1 MB log", "1 GB log"]);
    for (skill, line) in [("nginx", nginx), ("caddy", caddy)] {
        // The official skill, allowed to read a folder of ours in place of the server's own logs.
        let world = World::with_keys();
        let (source, logs) = (project().join("skills").join(skill), world.path("logs"));
        shell(
            &world,
            &format!(
            "cp -rL {} skills; sed -i -e 's|/var/log/{skill}|{}|g' -e '/^needs/d' skills/*/skill.toml skills/*/chores/*
             mkdir logs; yes '{line}' | head -c 1000000000 >large; head -c 1000000 large >small",
            source.display(), logs.display(),
        ),
        );
        world.build(&[]).ok();
        world.init("catalog").ok();
        world.install(skill);
        let chore = format!("{skill}/error-rate");
        let mut contenders = ["small", "large"].map(|log| {
            let world = &world;
            Contender::verify(world, &["run", &chore, "--once"])
                .after(move || shell(world, &format!("touch {log}; ln -f {log} logs/access.log")))
        });
        let [small, large] = medians(9, contenders.each_mut());
        world.verify(&["run", &chore, "--once"]).ok().says("requests");
        println!("| `{chore}` | {} | {} |", ms(small), ms(large));
    }
}
