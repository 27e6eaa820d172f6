//! Times Aromba beside its peers, and at scale. `ci/bench` builds, installs the peers and starts this.
//!
//! The arguments choose sections by name. The output is the Markdown tables of `docs/performance.md`.

mod catalogs;
mod managers;
mod measure;
mod nginx;
mod peers;
mod scale;

const SECTIONS: &[(&str, fn())] = &[
    ("run", peers::run),
    ("mounts", peers::mounts),
    ("install", peers::install),
    ("build", peers::build),
    ("capability", peers::capability),
    ("weight", peers::weight),
    ("commands", scale::commands),
    ("publisher", scale::publisher),
    ("undo", scale::undo),
    ("logs", scale::logs),
];

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    let names = Vec::from_iter(SECTIONS.iter().map(|(name, _)| *name));
    assert!(chosen.iter().all(|name| names.contains(&name.as_str())), "the sections are {names:?}");
    for (name, section) in SECTIONS.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|one| one == name))
    {
        println!("\n### {name}\n");
        section();
    }
}
