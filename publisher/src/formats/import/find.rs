//! Finds the foreign skills below a path.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use aromba_catalog::{Result, limits};
use aromba_io::{PathContext, durable, files};
use walkdir::WalkDir;

use crate::formats::agent_skills;

const MOTOKO_FILE: &str = "manifest.json";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    AgentSkills,
    Kotoba,
    OpenMotoko,
}

pub struct Found {
    pub format: Format,
    /// The `SKILL.md`, playbook or `manifest.json`.
    pub file: PathBuf,
    /// The skill's other files, relative to its folder.
    pub others: Vec<PathBuf>,
}

impl Found {
    pub fn folder(&self) -> &Path {
        durable::folder_of(&self.file)
    }

    /// The name that its place gives it.
    pub fn name_on_disk(&self) -> String {
        let place = match self.format {
            Format::Kotoba => self.file.with_extension(""),
            _ => self.folder().canonicalize().unwrap_or_default(),
        };
        place.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

#[derive(Default)]
pub struct Finds {
    pub skills: Vec<Found>,
    /// Links and Markdown files that belong to no skill.
    pub passed_over: Vec<PathBuf>,
}

pub fn find(path: &Path) -> Result<Finds> {
    if path.metadata().at("read", path)?.is_dir() {
        return find_below(path);
    }
    let format = match marker(path) {
        Some(_) => {
            let mut skills = find_below(durable::folder_of(path))?.skills;
            skills.retain(|found| found.file == durable::folder_of(path).join(path.file_name().unwrap_or_default()));
            return Ok(Finds { skills, passed_over: Vec::new() });
        }
        None if has_ending(path, "json") => Format::OpenMotoko,
        None if has_ending(path, "md") => Format::Kotoba,
        None => return Ok(Finds::default()),
    };
    Ok(Finds { skills: vec![Found { format, file: path.into(), others: Vec::new() }], passed_over: Vec::new() })
}

fn find_below(top: &Path) -> Result<Finds> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry.at("read", top)?;
        if entry.depth() > 0 && !entry.file_type().is_dir() {
            paths.push(entry.into_path());
        }
    }
    let mut by_folder = BTreeMap::new();
    for (file, format) in paths.iter().filter_map(|path| Some((path, marker(path)?))) {
        by_folder.entry(durable::folder_of(file)).or_insert(Found { format, file: file.clone(), others: Vec::new() });
    }
    let mut finds = Finds::default();
    for path in &paths {
        // A file belongs to the nearest skill above it, so a skill within a skill is one of its own.
        match path.ancestors().skip(1).find(|folder| by_folder.contains_key(folder)) {
            Some(folder) => {
                let found = by_folder.get_mut(folder).into_iter().filter(|found| found.file != *path);
                found.for_each(|found| found.others.extend(path.strip_prefix(folder).map(Path::to_owned)));
            }
            None if is_playbook(top, path) => {
                finds.skills.push(Found { format: Format::Kotoba, file: path.clone(), others: Vec::new() });
            }
            None if has_ending(path, "md") || path.is_symlink() => finds.passed_over.push(path.clone()),
            None => {}
        }
    }
    finds.skills.extend(by_folder.into_values());
    finds.skills.sort_by(|a, b| a.file.cmp(&b.file));
    Ok(finds)
}

/// The format of a file that makes its folder a skill.
fn marker(path: &Path) -> Option<Format> {
    let name = path.file_name()?;
    // Web apps and browser extensions have a manifest.json too.
    let is_motoko = |json: String| {
        json.contains("\"id\"") && ["\"capabilities\"", "\"tools\""].iter().any(|key| json.contains(key))
    };
    if name.eq_ignore_ascii_case(agent_skills::FILE) {
        Some(Format::AgentSkills)
    } else if name == MOTOKO_FILE
        && path.is_file()
        && files::read_text(path, limits::SETTINGS_FILE).is_ok_and(is_motoko)
    {
        Some(Format::OpenMotoko)
    } else {
        None
    }
}

/// A Markdown file at the top or in a `skills` folder, unless it is named in capitals as README.md is.
fn is_playbook(top: &Path, path: &Path) -> bool {
    let (folder, stem) = (durable::folder_of(path), path.file_stem().unwrap_or_default().to_string_lossy());
    let is_in_capitals =
        stem.split('.').next().is_some_and(|word| word != word.to_lowercase() && word == word.to_uppercase());
    has_ending(path, "md") && !is_in_capitals && (folder == top || folder.ends_with("skills"))
}

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}
