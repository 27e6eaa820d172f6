//! Made-up catalogs of any size.

use aromba_catalog::Digest;
use aromba_tests::{Draft, World};

pub fn name(number: usize) -> String {
    format!("skill-{number:05}")
}

/// Three chores of 2 kB. No two scripts are alike, so they compress as real ones do.
pub fn skill(number: usize) -> Draft {
    let description = format!("'Watches service number {number}, and says when its logs, ports or disk need care'");
    let draft = Draft::new(&name(number)).key("description", &description).table("weight", "disk_mb = 0.01");
    let draft = draft.permissions(&format!("paths_read = ['/var/log/service-{number}']"));
    ["logs", "ports", "disk-use"].into_iter().fold(draft, |draft, chore| {
        let line = |at| {
            let word = Digest::of(format!("{number} {chore} {at}").as_bytes()).to_string();
            format!("[ -e \"/var/log/{:.8}\" ] && echo \"found {:.10}\" # step {at}\n", word, &word[8..])
        };
        draft.chore(chore, "green", "schedule = 'daily'", &((0..31).map(line).collect::<String>() + "true"))
    })
}

/// A chore and a tool that do nothing.
pub fn empty() -> Draft {
    Draft::new("empty").chore("nothing", "green", "", "").tool("nothing", "{}", "")
}

/// A world whose `skills/` holds this many, not yet built.
pub fn sources(count: usize) -> World {
    let world = World::with_keys();
    (0..count).for_each(|number| world.add(&skill(number)));
    world
}
