//! Where a published catalog is: in a folder, or on a web host.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use aromba_catalog::Result;
use aromba_catalog::limits::Limit;
use aromba_catalog::trust::{Fetched, Source};
use aromba_fetch::{Client, UrlSource};
use aromba_io::folder::FolderSource;

/// Each thread reads through a clone of its own.
#[derive(Clone)]
pub enum Address {
    Folder(PathBuf),
    Web { url: Arc<str>, idle: Arc<Mutex<Vec<UrlSource>>> },
}

impl Address {
    pub fn is_web(catalog: &str) -> bool {
        catalog.contains("://")
    }

    pub fn of(catalog: &str) -> Self {
        let catalog = catalog.strip_suffix("/index.json").unwrap_or(catalog);
        if !Self::is_web(catalog) {
            return Self::Folder(catalog.into());
        }
        Self::Web { url: catalog.into(), idle: Arc::default() }
    }
}

impl Source for Address {
    fn fetch(&mut self, path: &str, limit: Limit, etag: Option<&str>) -> Result<Fetched> {
        match self {
            Self::Folder(folder) => FolderSource(folder.clone()).fetch(path, limit, etag),
            Self::Web { url, idle } => {
                let reused = idle.lock().expect("no reader panics").pop();
                let mut source = reused.map_or_else(|| Client::new(None).map(|client| client.into_source(url)), Ok)?;
                let fetched = source.fetch(path, limit, etag);
                idle.lock().expect("no reader panics").push(source);
                fetched
            }
        }
    }
}
