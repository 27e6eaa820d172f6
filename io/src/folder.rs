//! A catalog that lies in a folder.

use std::path::PathBuf;

use aromba_catalog::Result;
use aromba_catalog::limits::Limit;
use aromba_catalog::trust::{Fetched, Source};

use crate::files;

pub struct FolderSource(pub PathBuf);

impl Source for FolderSource {
    fn fetch(&mut self, path: &str, limit: Limit, _etag: Option<&str>) -> Result<Fetched> {
        let bytes = files::read_if_found(&self.0.join(path), limit)?;
        Ok(bytes.map_or(Fetched::Missing, |bytes| Fetched::Body { body: bytes.into(), etag: None, said_digest: None }))
    }
}
