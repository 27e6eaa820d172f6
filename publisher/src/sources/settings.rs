//! `catalog.toml`: the catalog's name and address, and the versions that were withdrawn.

use std::ops::Range;
use std::path::Path;

use aromba_catalog::check::document::{Document, Table};
use aromba_catalog::check::{Problem, check_sentence};
use aromba_catalog::{Listing, Result, limits, text};
use aromba_io::files;
use semver::Version;

use super::Draft;

pub const FILE: &str = "catalog.toml";
const FORMAT: u32 = 1;

pub struct Settings {
    pub title: String,
    pub base_url: Option<String>,
    pub valid_days: u32,
    pub yanked: Vec<Withdrawal>,
    pub revoked: Vec<Withdrawal>,
}

pub struct Withdrawal {
    pub name: String,
    pub version: Version,
    pub reason: String,
    /// Its place in the file.
    pub span: Option<Range<usize>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { title: "Aromba skills".into(), base_url: None, valid_days: 30, yanked: Vec::new(), revoked: Vec::new() }
    }
}

impl Settings {
    /// The settings of a folder of skills, if it has the file, and the verdict on that file.
    pub fn read(folder: &Path) -> Result<Option<(Self, Draft)>> {
        if folder.join(FILE).is_symlink() {
            return Ok(Some((Self::default(), Draft::linked(folder, FILE))));
        }
        let mut draft = Draft { folder: folder.into(), files: Default::default(), listing: None, problems: Vec::new() };
        let settings = match files::read_text(&folder.join(FILE), limits::SETTINGS_FILE) {
            Err(_) if folder.join(FILE).symlink_metadata().is_err() => return Ok(None),
            Err(error) => {
                draft.problems.push(Problem::from_error(FILE, error));
                None
            }
            Ok(text) => {
                let document = Document::new(FILE);
                let settings = document.parse(&text, None).map(|top| Self::from_table(&document, top));
                draft.problems = document.into_problems();
                draft.files.insert(FILE.into(), text.into());
                settings
            }
        };
        Ok(Some((settings.unwrap_or_default(), draft)))
    }

    fn from_table(document: &Document, mut top: Table) -> Self {
        if let Some(format) = top.optional::<u32>("format").filter(|format| *format != FORMAT) {
            let message = format!("the file has format {format}, and this release reads format {FORMAT}");
            document.error("format-too-new", "format", message, "upgrade Aromba");
        }
        let base_url = top.optional::<String>("base_url").and_then(|url| {
            let report = |fault| document.error("bad-value", "base_url", fault, "write it as \"https://HOST/PATH/\"");
            parse_base_url(&url).map_err(report).ok()
        });
        let valid_days = top.optional("valid_days").unwrap_or(Self::default().valid_days);
        if valid_days == 0 {
            document.error("bad-value", "valid_days", "the index would expire at once", "write 1 or more");
        }
        let [yanked, revoked] = ["yanked", "revoked"].map(|key| {
            let placed = |(at, one)| Withdrawal { span: document.span(&format!("{key}.{at}.version")), ..one };
            let list = Vec::from_iter(top.tables(key, withdrawal).into_iter().enumerate().map(placed));
            for (at, one) in list.iter().enumerate() {
                check_sentence(document, &format!("{key}.{at}.reason"), &one.reason);
            }
            list
        });
        let title = top.optional("title").unwrap_or(Self::default().title);
        check_sentence(document, "title", &title);
        Self { title, base_url, valid_days, yanked, revoked }
    }
}

fn withdrawal(mut table: Table) -> Option<Withdrawal> {
    let name = table.required("name", "\"nginx\"");
    let version = table.required("version", "\"1.0.0\"");
    let reason = table.required("reason", "\"What is wrong with it\"");
    Some(Withdrawal { name: name?, version: version?, reason: reason?, span: None })
}

/// Gives the address with one `/` at its end.
pub fn parse_base_url(url: &str) -> Result<String, String> {
    if !text::is_web_address(url) || url.contains(['?', '#']) {
        return Err(format!("`{url}` is not the http or https address of a folder"));
    }
    Ok(format!("{}/", url.trim_end_matches('/')))
}

impl Withdrawal {
    pub fn names(&self, listing: &Listing) -> bool {
        self.name == listing.name() && self.version == listing.manifest.version
    }
}
