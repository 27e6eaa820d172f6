//! `export`: knowledge skills, in another system's format.

use std::path::PathBuf;

use aromba_catalog::error::Exit;
use aromba_catalog::manifest::Kind;
use aromba_catalog::package::Files;
use aromba_catalog::{Error, Listing, Result, is_default};

use super::notes::Notes;
use super::report::Report;
use super::{agent_skills, frontmatter, output};
use crate::lint;
use crate::sources::Sources;

/// The whole playbook is loaded at once, so Kotoba advises about this many characters at most.
const KOTOBA_ADVICE: usize = 10_000;

/// Write knowledge skills as Agent Skills or as Kotoba playbooks
#[derive(clap::Args)]
#[command(after_help = "Example:
  aromba-publish export skills/nextjs --format agent-skills --out ~/.agents/skills")]
pub struct Args {
    /// Skills, or folders of skills
    #[arg(value_name = "PATH", default_value = "skills")]
    paths: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_enum)]
    format: Format,
    /// The folder to put them in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// NAME/SKILL.md, with other pages in NAME/references/
    AgentSkills,
    /// NAME.md, with all pages in it
    Kotoba,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let sources = Sources::read(&args.paths)?;
    if let Some(exit) = lint::Report::of(&sources).gate(json) {
        return Ok(exit);
    }
    if !sources.listed().any(|(listing, _)| listing.manifest.kind == Kind::Knowledge) {
        let hint = "only knowledge can be exported: chores and tools need the cage";
        return Err(Error::new(
            "no-knowledge",
            format!("there is no knowledge skill in {}", args.paths[0].display()),
            hint,
        ));
    }
    let mut report = Report::new("Exported");
    for (listing, draft) in sources.listed() {
        if listing.manifest.kind != Kind::Knowledge {
            report.pass_over(&draft.folder, &format!("its kind is {}", listing.manifest.kind));
            continue;
        }
        let (mut notes, mut target) = (left_out(listing), args.out.join(listing.name()));
        let written = match args.format {
            Format::AgentSkills => {
                output::write_folder(&target, &agent_skills::folder(listing, &draft.files, &mut notes))
            }
            Format::Kotoba => {
                target.set_extension("md");
                output::write_file(&target, playbook(listing, &draft.files, &mut notes).as_bytes())
            }
        };
        report.add(&draft.folder, written.map(|()| (listing.name().into(), target)), notes);
    }
    Ok(report.conclude(json))
}

fn left_out(listing: &Listing) -> Notes {
    let manifest = &listing.manifest;
    let keys = [
        ("`min_aromba` and `[weight]`", true),
        ("`needs`", !manifest.needs.is_empty()),
        ("`tags`", !manifest.tags.is_empty()),
        ("`[suggest]`", !is_default(&manifest.suggest)),
        ("the mark that nobody has reviewed it", listing.community),
    ];
    let left_out = keys.into_iter().filter(|(_, is_there)| *is_there).map(|(key, _)| key.into()).collect();
    Notes { left_out, ..Notes::default() }
}

fn playbook(listing: &Listing, files: &Files, notes: &mut Notes) -> String {
    let mut pages = Vec::from_iter(listing.runbooks.iter().map(String::as_str));
    pages.sort_by_key(|page| Some(*page) != agent_skills::main_page(listing));
    if pages.len() > 1 {
        notes.changed.push(format!("the pages were joined: {}", pages.join(", ")));
    }
    let texts = pages.iter().map(|page| agent_skills::page_text(files, page).trim_end().to_owned());
    let playbook = frontmatter::join(&agent_skills::frontmatter_lines(listing), &Vec::from_iter(texts).join("\n\n"));
    let length = playbook.chars().count();
    if length > KOTOBA_ADVICE {
        notes.warnings.push(format!("it has {length} characters, and Kotoba advises about {KOTOBA_ADVICE} at most"));
    }
    playbook
}
