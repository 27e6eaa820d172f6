//! The `skill.toml` of an imported skill, from what the source says of itself.

use aromba_catalog::limits::{DESCRIPTION_CHARS, MIB, NAME_CHARS};
use aromba_catalog::manifest::{FILE, Kind};
use aromba_catalog::package::Files;
use aromba_catalog::{Error, Result};
use semver::Version;
use toml_edit::{DocumentMut, value};

use crate::formats::notes::Notes;

/// Room for the manifest's own bytes in the weight that it states.
const OWN_SIZE: usize = 8 * 1024;

pub struct Draft {
    pub name: String,
    pub files: Files,
}

pub struct Head {
    pub name: String,
    pub kind: Kind,
    pub version: Version,
    pub description: String,
    pub license: Option<String>,
    pub homepage: Option<String>,
}

impl Head {
    /// Adds the manifest to `files`. `tables` is more TOML for its end.
    pub fn finish(self, mut files: Files, tables: &str) -> Draft {
        let mut document = DocumentMut::new();
        let keys = [
            ("name", Some(self.name.clone())),
            ("kind", Some(self.kind.to_string())),
            ("version", Some(self.version.to_string())),
            ("description", Some(self.description)),
            ("min_aromba", Some(env!("CARGO_PKG_VERSION").into())),
            ("license", self.license),
            ("homepage", self.homepage),
        ];
        document.extend(keys.into_iter().filter_map(|(key, text)| Some((key, value(text?)))));
        let bytes = files.values().map(Vec::len).sum::<usize>() + document.to_string().len() + tables.len() + OWN_SIZE;
        let disk_mb = (bytes as f64 / MIB as f64 * 100.0).ceil() / 100.0;
        files.insert(FILE.into(), format!("{document}\n[weight]\ndisk_mb = {disk_mb}\nram_mb = 0\n{tables}").into());
        Draft { name: self.name, files }
    }
}

/// The nearest text that can be a name. It is empty if there is no Latin letter or digit.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = Vec::from_iter(words).join("-").to_ascii_lowercase();
    slug.truncate(NAME_CHARS);
    slug.trim_end_matches('-').into()
}

pub fn name(stated: Option<String>, on_disk: &str, notes: &mut Notes) -> Result<String> {
    let Some(name) = stated.as_deref().into_iter().chain([on_disk]).map(slug).find(|slug| !slug.is_empty()) else {
        let message =
            format!("`{}` has no Latin letter or digit to make a name of", stated.as_deref().unwrap_or(on_disk));
        return Err(Error::new("bad-name", message, "give it a `name` of a-z, 0-9 and hyphens"));
    };
    match stated {
        None => notes.changed.push(format!("it states no name, and is named `{name}` after its place")),
        Some(stated) if stated != name => notes.changed.push(format!("the name `{stated}` is now `{name}`")),
        Some(_) if name != on_disk => notes.changed.push(format!("it lay in `{on_disk}`, but calls itself `{name}`")),
        Some(_) => {}
    }
    Ok(name)
}

pub fn version(stated: Option<String>, notes: &mut Notes) -> Version {
    let first = Version::new(1, 0, 0);
    let Some(stated) = stated else { return first };
    let completed =
        ["", ".0", ".0.0"].iter().find_map(|end| format!("{}{end}", stated.trim_start_matches('v')).parse().ok());
    let version = completed.unwrap_or(first);
    if version.to_string() != stated {
        notes.changed.push(format!("the version `{stated}` is now {version}"));
    }
    version
}

/// One line, within the limit.
pub fn description(stated: &str, notes: &mut Notes) -> String {
    if stated.contains('\n') {
        notes.changed.push("the description's lines were joined".into());
    }
    let line = Vec::from_iter(stated.split_whitespace()).join(" ");
    if line.chars().count() <= DESCRIPTION_CHARS {
        return line;
    }
    notes.changed.push(format!("the description was cut to {DESCRIPTION_CHARS} characters"));
    line.chars().take(DESCRIPTION_CHARS - 1).chain(['…']).collect()
}
