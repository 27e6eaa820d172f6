//! Where a published catalog is.

use std::path::PathBuf;

use aromba_catalog::Result;
use aromba_catalog::limits::Limit;
use aromba_catalog::trust::{Fetched, Source};
use aromba_io::folder::FolderSource;

/// Each thread reads through a clone of its own.
#[derive(Clone)]
pub enum Address {
    Folder(PathBuf),
}

impl Address {
    pub fn open(catalog: &str) -> Result<Self> {
        Ok(Self::Folder(catalog.into()))
    }
}

impl Source for Address {
    fn fetch(&mut self, path: &str, limit: Limit, etag: Option<&str>) -> Result<Fetched> {
        match self {
            Self::Folder(folder) => FolderSource(folder.clone()).fetch(path, limit, etag),
        }
    }
}
