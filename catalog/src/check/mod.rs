//! The one judge of a skill's files. `lint` and `install` both call it, so what lints installs.

mod ceiling;
pub mod document;
mod files;
mod header;
mod manifest;
mod permissions;
mod problem;

use document::Document;
pub use files::Part;
pub use manifest::check_sentence;
pub use problem::{Problem, Severity};

use crate::chore::{Chore, Color};
use crate::manifest::{FILE, Kind, Manifest};
use crate::name::SYSTEM;
use crate::package::{self, Files};
use crate::{Listing, Result, limits};

/// Files that obey every rule, and what they say.
#[derive(Clone, Debug)]
pub struct Skill {
    listing: Listing,
    files: Files,
}

/// The verdict on a skill's files.
pub struct Checked {
    /// There if no problem is an error.
    pub listing: Option<Listing>,
    pub problems: Vec<Problem>,
}

impl Skill {
    /// Finds every problem at once. `folder` is the name that the skill must have.
    pub fn check(files: &Files, community: bool, folder: Option<&str>) -> Checked {
        let mut problems = Vec::new();
        let listing = read_manifest(files, community, folder, &mut problems)
            .map(|manifest| read_parts(files, manifest, community, &mut problems));
        problems.sort_by_key(|one| (one.file != FILE, one.file.clone(), one.span.as_ref().map(|span| span.start)));
        Checked { listing: listing.filter(|_| !problems.iter().any(Problem::is_error)), problems }
    }

    /// The skill, or the first error as a refusal.
    pub fn accept(files: Files, community: bool) -> Result<Self> {
        let Checked { listing, problems } = Self::check(&files, community, None);
        match (listing, problems.into_iter().find(Problem::is_error)) {
            (Some(listing), _) => Ok(Self { listing, files }),
            (None, problem) => Err(problem.expect("only an error withholds the listing").into_error(&files)),
        }
    }

    pub fn listing(&self) -> &Listing {
        &self.listing
    }

    pub fn files(&self) -> &Files {
        &self.files
    }
}

/// The rules that need the rest of the catalog, whose skills `find` gives by name.
pub fn check_among<'a>(listing: &Listing, find: impl Fn(&str) -> Option<&'a Listing>) -> Vec<Problem> {
    let mut problems = Vec::new();
    let system = find(SYSTEM).filter(|_| listing.name() != SYSTEM);
    for chore in listing.chores.iter().filter(|chore| system.is_some_and(|system| system.chore(&chore.name).is_some()))
    {
        let message = format!("`{}` is the name of a chore of `{SYSTEM}`", chore.name);
        problems.push(Problem::error("system-chore-name", &chore.script(), message, "rename the chore"));
    }
    for member in listing.manifest.members.iter().filter_map(|member| find(member)) {
        if member.manifest.kind == Kind::Bundle {
            let message = format!("the member `{}` is itself a bundle", member.name());
            problems.push(Problem::error("nested-bundle", FILE, message, "list its members instead"));
        }
    }
    problems
}

fn read_manifest(
    files: &Files,
    community: bool,
    folder: Option<&str>,
    problems: &mut Vec<Problem>,
) -> Option<Manifest> {
    let bytes_on_disk = files.values().map(|bytes| bytes.len() as u64).sum();
    let text = files
        .get(FILE)
        .ok_or_else(|| Problem::error("manifest-missing", FILE, "there is no manifest", "add skill.toml"))
        .and_then(|bytes| {
            let limits =
                limits::MANIFEST.check(bytes.len() as u64).and(package::check_totals(files.len(), bytes_on_disk));
            limits.map_err(|error| Problem::from_error(FILE, error))?;
            files::as_text(FILE, bytes)
        });
    let text = text.map_err(|problem| problems.push(problem)).ok()?;
    let document = Document::new(FILE);
    let manifest = manifest::read(&document, text, &manifest::Surroundings { folder, community, bytes_on_disk });
    problems.extend(document.into_problems());
    manifest
}

fn read_parts(files: &Files, manifest: Manifest, community: bool, problems: &mut Vec<Problem>) -> Listing {
    let kind = manifest.kind;
    let mut listing = Listing { manifest, chores: Vec::new(), tools: Vec::new(), runbooks: Vec::new(), community };
    let mut scripts = Vec::new();
    for (path, bytes) in files {
        let part = Part::of(kind, path).ok_or_else(|| files::stray(kind, path));
        let found = part.and_then(|part| Ok((part, files::as_text(path, bytes)?)));
        let Ok((part, text)) = found.map_err(|problem| problems.push(problem)) else { continue };
        if path.ends_with(".sh") {
            problems.extend(files::script_fault(path, text, part != Part::Library));
        }
        match part {
            Part::Manifest | Part::Readme | Part::Library => {}
            Part::Runbook(name) => listing.runbooks.push(name.into()),
            Part::Chore(name) => scripts.push((path.as_str(), name, text)),
            Part::ToolScript(_) if community => {
                let message = "a community skill cannot have tools";
                problems.push(Problem::error("community-tool", path, message, "remove it until the skill is promoted"));
            }
            Part::ToolScript(name) => problems.extend(lacks_twin(files, path, format!("tools/{name}.json"))),
            Part::ToolSchema(name) => {
                problems.extend(lacks_twin(files, path, format!("tools/{name}.sh")));
                listing.tools.extend(files::read_tool(path, name, text).map_err(|found| problems.extend(found)));
            }
        }
    }
    listing.chores = read_chores(&scripts, &listing, problems);
    if kind == Kind::Knowledge && listing.runbooks.is_empty() {
        problems.push(Problem::error("empty-skill", FILE, "the skill has no runbook", "add knowledge/NAME.md"));
    } else if kind.has_scripts() && !files.keys().any(|path| path.starts_with("chores/") || path.starts_with("tools/"))
    {
        problems.push(Problem::warning("empty-skill", FILE, "the skill has no chore or tool", "add chores/NAME.sh"));
    }
    listing
}

fn lacks_twin(files: &Files, path: &str, twin: String) -> Option<Problem> {
    let message = "a tool is a script and a schema, side by side";
    (!files.contains_key(&twin)).then(|| Problem::error("tool-incomplete", path, message, format!("add {twin}")))
}

/// `scripts` are paths, chore names and texts.
fn read_chores(scripts: &[(&str, &str, &str)], listing: &Listing, problems: &mut Vec<Problem>) -> Vec<Chore> {
    let mut read = Vec::new();
    for (path, name, text) in scripts {
        let document = Document::new(path);
        let header = header::find(path, text).map_err(|problem| problems.push(problem)).ok();
        let chore = header.and_then(|header| header::read(&document, name, &header));
        read.push((*name, document, chore));
    }
    let siblings = read
        .iter()
        .map(|(name, _, chore)| (name.to_string(), chore.as_ref().and_then(|one| one.after.clone())))
        .collect();
    let mut chores = Vec::new();
    for (_, document, chore) in read {
        if let Some(chore) = chore {
            ceiling::check(&document, &chore, &listing.manifest.permissions);
            ceiling::check_after(&document, &chore, &siblings);
            // The header was judged by its own color, so that promotion needs no edit.
            chores.push(if listing.community { Chore { color: Color::Red, ..chore } } else { chore });
        }
        problems.extend(document.into_problems());
    }
    chores
}
