//! The owner's settings, `config.toml`.

use std::path::PathBuf;

use aromba_catalog::trust::Source;
use aromba_catalog::trust::web::WebSource;
use aromba_catalog::{Error, Result, limits, text};
use aromba_io::folder::FolderSource;
use aromba_io::{durable, files};
use serde::{Deserialize, Serialize};

use super::document::Format;
use super::{Locked, Store};
use crate::worker::Worker;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub format: Format,
    /// A URL, or the absolute path of a folder.
    pub catalog: String,
    pub skills_budget_mb: u64,
    pub snapshots_budget_mb: u64,
    pub ca_file: Option<PathBuf>,
    /// Folders that chores may run programs from, such as nvm's.
    pub toolchains: Vec<PathBuf>,
    /// An ntfy or webhook URL, or a command.
    pub notify: Option<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            format: Format,
            catalog: String::new(),
            skills_budget_mb: limits::DEFAULT_SKILLS_BUDGET_MB,
            snapshots_budget_mb: limits::DEFAULT_SNAPSHOTS_BUDGET_MB,
            ca_file: None,
            toolchains: Vec::new(),
            notify: None,
        }
    }
}

impl Config {
    pub fn source(&self) -> Box<dyn Source> {
        if self.catalog.starts_with('/') {
            Box::new(FolderSource(self.catalog.clone().into()))
        } else {
            Box::new(WebSource { base_url: self.catalog.clone(), transfer: Worker::new(self.ca_file.as_deref()) })
        }
    }
}

impl Store {
    fn config_path(&self) -> PathBuf {
        self.etc().join("config.toml")
    }

    pub fn config(&self) -> Result<Config> {
        let path = self.config_path();
        if !path.exists() {
            return Ok(Config::default());
        }
        parse_toml(&path, &files::read_text(&path, limits::SETTINGS_FILE)?)
    }
}

impl Locked<'_> {
    pub fn set_config(&self, config: &Config) -> Result<()> {
        let text =
            toml::to_string(config).map_err(|error| Error::new("bad-setting", error.to_string(), "use plain text"))?;
        durable::replace(&self.config_path(), 0o600, text.as_bytes())
    }
}

/// Parses TOML that a person may have edited. An error names the line.
fn parse_toml<T: serde::de::DeserializeOwned>(path: &std::path::Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        Error::new("malformed", format!("{}:{line}: {}", path.display(), error.message()), "correct that line")
    })
}

/// A catalog's address as the owner typed it, in the form that is stored.
pub fn catalog_address(typed: &str) -> Result<String> {
    if text::is_web_address(typed) {
        return Ok(typed.strip_suffix("/index.json").unwrap_or(typed).trim_end_matches('/').to_string() + "/");
    }
    match std::path::absolute(typed.strip_prefix("file://").unwrap_or(typed)) {
        Ok(folder) if folder.is_dir() => Ok(folder.display().to_string()),
        _ => {
            let message = format!("`{}` is neither an http(s) address nor a folder", text::shown_address(typed));
            Err(Error::new("bad-catalog-address", message, "give an address such as https://aro.mba/skills/"))
        }
    }
}
