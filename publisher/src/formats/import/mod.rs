//! `import`: other systems' skills, as folders of ours. Each one found is imported or refused.

mod find;
mod manifest;
mod motoko;
mod pages;
mod playbook;
mod tool_schema;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use aromba_catalog::check::Skill;
use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result};
use find::{Format, Found};
use manifest::Draft;

use super::notes::Notes;
use super::output;
use super::report::Report;
use crate::suspect;

/// Turn Agent Skills, Kotoba playbooks and OpenMotoko manifests into skills
///
/// All that is changed or left out is listed. Nothing that is imported has a permission.
#[derive(clap::Args)]
#[command(after_help = "Example:
  aromba-publish import ~/.agents/skills --out skills/community")]
pub struct Args {
    /// A SKILL.md, a playbook, a manifest.json, or a folder with any number of them
    path: PathBuf,
    /// The folder to put the skills in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let finds = find::find(&args.path)?;
    if finds.skills.is_empty() {
        let hint = "name a SKILL.md, a Kotoba playbook, an OpenMotoko manifest.json, or a folder that holds some";
        return Err(Error::new("no-skills", format!("there is nothing to import in {}", args.path.display()), hint));
    }
    let mut report = Report::new("Imported");
    finds.passed_over.iter().for_each(|path| report.pass_over(path, "it is part of no skill, or is a link"));
    let mut taken: BTreeMap<String, &Path> = BTreeMap::new();
    for found in &finds.skills {
        let mut notes = Notes::default();
        let imported = convert(found, &mut notes).and_then(|Draft { name, files }| {
            if let Some(first) = taken.get(&name) {
                let message = format!("its name `{name}` is taken by {}", first.display());
                return Err(Error::new("name-collision", message, "rename one of the two"));
            }
            let target = args.out.join(&name);
            output::write_folder(&target, &files)?;
            taken.insert(name.clone(), &found.file);
            Ok((name, target))
        });
        report.add(&found.file, imported, notes);
    }
    Ok(report.conclude(json))
}

/// Gives a skill that lints, but for the scripts that remain to be written.
fn convert(found: &Found, notes: &mut Notes) -> Result<Draft> {
    // A link in a stranger's tree could bring any file of this machine into the catalog.
    if found.file.is_symlink() || !found.file.is_file() {
        return Err(Error::new("not-a-file", "it is a link or a special file", "import the file that it leads to"));
    }
    let draft = match found.format {
        Format::AgentSkills | Format::Kotoba => playbook::convert(found, notes)?,
        Format::OpenMotoko => motoko::convert(found, notes)?,
    };
    let problems = Skill::check(&draft.files, false, Some(&draft.name)).problems;
    for problem in problems.into_iter().chain(suspect::warnings(&draft.files)) {
        match (problem.is_error(), &*problem.rule) {
            (true, "tool-incomplete") => {}
            (true, _) => return Err(Error { hint: problem.fix.clone(), ..problem.into_error(&draft.files) }),
            (false, _) => notes.warnings.push(problem.into_error(&draft.files).message),
        }
    }
    Ok(draft)
}
