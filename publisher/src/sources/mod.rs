//! Skills as their authors keep them: one skill's folder, or a folder of them with `catalog.toml`.

mod folder;
mod settings;

pub use settings::{FILE as SETTINGS_FILE, Settings, Withdrawal, parse_base_url};

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use aromba_catalog::check::{Problem, Skill, check_among};
use aromba_catalog::package::Files;
use aromba_catalog::{Listing, Result, manifest, text};
use aromba_io::{PathContext, durable, files};
use rayon::prelude::*;

const COMMUNITY: &str = "community";
/// Scripts that several skills link to.
const SHARED: &str = "_lib";

/// A folder's files as they would be packed, and the verdict on them.
pub struct Draft {
    pub folder: PathBuf,
    pub files: Files,
    /// There if the files are a skill that obeys the rules of a package.
    pub listing: Option<Listing>,
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub struct Sources {
    pub skills: Vec<Draft>,
    pub settings: Settings,
    /// Each `catalog.toml` that was read.
    pub settings_files: Vec<Draft>,
    /// Whether a path named one skill or `community/`, and so not a whole folder of skills.
    pub is_part: bool,
}

impl Sources {
    /// Reads and judges each path, which is a skill or a folder of skills.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut sources = Self::read_without_suspicion(paths)?;
        sources.warn_of_suspect_text(|_| true);
        Ok(sources)
    }

    pub fn warn_of_suspect_text(&mut self, is_wanted: impl Fn(&Listing) -> bool + Sync) {
        let wanted = self.skills.par_iter_mut().filter(|draft| draft.listing.as_ref().is_none_or(&is_wanted));
        wanted.for_each(|draft| draft.problems.extend(crate::suspect::warnings(&draft.files)));
    }

    pub fn read_without_suspicion(paths: &[PathBuf]) -> Result<Self> {
        let (mut sources, mut places) = (Self::default(), Vec::new());
        for path in paths {
            let path = if path.ends_with(manifest::FILE) { durable::folder_of(path) } else { path };
            std::fs::read_dir(path).at("list", path)?;
            let real = path.canonicalize().at("find", path)?;
            sources.is_part |= is_skill(path) || real.ends_with(COMMUNITY);
            if is_skill(path) {
                places.push((path.to_owned(), real));
                continue;
            }
            for name in skill_folders(path)? {
                places.push((path.join(&name), real.join(&name)));
            }
            if let Some((settings, draft)) = Settings::read(path)? {
                sources.settings = settings;
                sources.settings_files.push(draft);
            }
        }
        let mut seen = std::collections::HashSet::new();
        places.retain(|(_, real)| seen.insert(real.clone()));
        sources.skills = places.par_iter().map(|(shown, real)| Draft::read(shown, real)).collect::<Result<_>>()?;
        // Git leaves the empty folders of a deleted skill behind.
        sources.skills.retain(|draft| !draft.files.is_empty() || !draft.problems.is_empty());
        sources.judge_together();
        Ok(sources)
    }

    pub fn drafts(&self) -> impl Iterator<Item = &Draft> {
        self.settings_files.iter().chain(&self.skills)
    }

    /// The skills that obey the rules.
    pub fn listed(&self) -> impl Iterator<Item = (&Listing, &Draft)> {
        self.skills.iter().filter_map(|draft| Some((draft.listing.as_ref()?, draft)))
    }

    fn judge_together(&mut self) {
        let mut by_name: BTreeMap<&str, (&Listing, &Draft)> = BTreeMap::new();
        for (listing, draft) in self.listed() {
            by_name.entry(listing.name()).or_insert((listing, draft));
        }
        let judge = |draft: &Draft| {
            let Some(listing) = &draft.listing else { return Vec::new() };
            let mut problems = check_among(listing, |name| Some(by_name.get(name)?.0));
            let first = &by_name[listing.name()].1.folder;
            if *first != draft.folder {
                let message = format!("{} has the same name", first.display());
                problems.push(draft.error_at("name", "duplicate-skill", message, "rename or remove one of them"));
            }
            let is_absent = |name: &&String| !by_name.contains_key(name.as_str()) && !draft.has_sibling(name);
            for member in listing.manifest.members.iter().filter(is_absent) {
                let fix = text::did_you_mean(member, by_name.keys().copied())
                    .unwrap_or_else(|| "add that skill; until then the bundle installs without it".into());
                let message = format!("the catalog has no skill `{member}`");
                problems.push(draft.warning_at("members", "missing-member", message, fix));
            }
            problems
        };
        let found: Vec<Vec<Problem>> = self.skills.iter().map(judge).collect();
        self.skills.iter_mut().zip(found).for_each(|(draft, problems)| draft.problems.extend(problems));
    }
}

impl Draft {
    /// `real` is the absolute path, which tells the skill's name and whether it is the community's.
    fn read(folder: &Path, real: &Path) -> Result<Self> {
        if real.is_symlink() {
            return Ok(Self::linked(
                durable::folder_of(folder),
                &real.file_name().unwrap_or_default().to_string_lossy(),
            ));
        }
        let community = real.parent().is_some_and(|parent| parent.ends_with(COMMUNITY));
        let (files, problems, is_whole) = folder::read(folder, community)?;
        let mut draft = Self { folder: folder.into(), files, listing: None, problems };
        if is_whole && !draft.files.is_empty() {
            let checked =
                Skill::check(&draft.files, community, real.file_name().map(|name| name.to_string_lossy()).as_deref());
            draft.listing = checked.listing.filter(|_| draft.problems.is_empty());
            draft.problems.extend(checked.problems);
            draft.problems.extend(folder::broken_libraries(&draft.files));
            draft.problems.extend(folder::too_large_to_pack(&draft.files));
        }
        Ok(draft)
    }

    /// Stands for a skill's folder or a `catalog.toml` that is a link, and is not read.
    fn linked(folder: &Path, name: &str) -> Self {
        let problem = Problem::error("link", name, format!("`{name}` is a link"), "put the thing itself here");
        Self { folder: folder.into(), files: Files::new(), listing: None, problems: vec![problem] }
    }

    /// An error about the value of one of the manifest's top-level keys.
    pub fn error_at(&self, key: &str, rule: &str, message: impl Into<String>, fix: impl Into<String>) -> Problem {
        Problem::error(rule, manifest::FILE, message, fix).at(self.span_of(key))
    }

    pub fn warning_at(&self, key: &str, rule: &str, message: impl Into<String>, fix: impl Into<String>) -> Problem {
        Problem::warning(rule, manifest::FILE, message, fix).at(self.span_of(key))
    }

    fn span_of(&self, key: &str) -> Option<std::ops::Range<usize>> {
        let table = toml::de::DeTable::parse(str::from_utf8(self.files.get(manifest::FILE)?).ok()?).ok()?;
        Some(table.get_ref().get(key)?.span())
    }

    /// Whether a skill of this name lies beside this one, though it was not read or has errors.
    fn has_sibling(&self, name: &str) -> bool {
        let places = ["..".into(), format!("../{COMMUNITY}"), "../..".into()];
        places.iter().any(|place| is_skill(&self.folder.join(place).join(name)))
    }
}

/// A skill that lacks its manifest is still told from a folder of skills.
fn is_skill(folder: &Path) -> bool {
    let is_part = |part: &str| folder.join(part).is_dir() && !folder.join(part).join(manifest::FILE).exists();
    folder.join(manifest::FILE).symlink_metadata().is_ok() || ["chores", "tools", "knowledge"].into_iter().any(is_part)
}

/// The folders below `top` that are meant as skills, by relative path.
fn skill_folders(top: &Path) -> Result<Vec<PathBuf>> {
    let within = |relative: &Path| -> Result<Vec<PathBuf>> {
        let names = files::names_in(&top.join(relative))?.into_iter();
        let names = names.filter(|name| !name.starts_with('.') && name != SHARED);
        Ok(names.map(|name| relative.join(name)).filter(|path| top.join(path).is_dir()).collect())
    };
    let mut folders = within(Path::new(""))?;
    let community = top.join(COMMUNITY);
    if !is_skill(&community) && !community.is_symlink() {
        folders.retain(|folder| folder != Path::new(COMMUNITY));
        folders.extend(within(Path::new(COMMUNITY))?);
    }
    Ok(folders)
}
