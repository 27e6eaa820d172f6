//! Follows a path of the host link by link, so that a cage can show the same path without showing its neighbours.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

use rustix::io::Errno;

use crate::{Access, Entry, What};

/// The kernel's own limit.
const MOST_LINKS: usize = 40;

/// Where a path leads, and how.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Has no link in it.
    pub real: PathBuf,
    /// `None` when nothing is there.
    pub metadata: Option<Metadata>,
    pub links: Vec<Link>,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub at: PathBuf,
    pub target: PathBuf,
    pub metadata: Metadata,
}

/// Follows an absolute path. One that does not exist is followed as far as it goes.
pub fn trace(path: &Path) -> io::Result<Trace> {
    let mut trace = Trace { real: PathBuf::from("/"), metadata: None, links: Vec::new() };
    trace.follow(path)?;
    Ok(trace)
}

impl Trace {
    fn follow(&mut self, path: &Path) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::ParentDir => drop(self.real.pop()),
                Component::CurDir => {}
                name_or_root => self.real.push(name_or_root),
            }
            if component == Component::RootDir && path.parent().is_some() {
                continue;
            }
            self.metadata = match fs::symlink_metadata(&self.real) {
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => None,
                other => Some(other?),
            };
            if let Some(metadata) = self.metadata.take_if(|metadata| metadata.is_symlink()) {
                if self.links.len() == MOST_LINKS {
                    return Err(Errno::LOOP.into());
                }
                let target = fs::read_link(&self.real)?;
                self.links.push(Link { at: self.real.clone(), target: target.clone(), metadata });
                self.real.pop();
                self.follow(&target)?;
            }
        }
        Ok(())
    }

    /// The entries that make the traced path work in a cage. None, if it leads nowhere.
    pub fn entries(&self, access: Access) -> Vec<Entry<'static>> {
        let Some(metadata) = &self.metadata else { return Vec::new() };
        let links = self.links.iter().map(|link| Entry::new(&link.at, What::Link(link.target.clone())));
        links.chain([Entry::host(&self.real, metadata.is_dir(), access)]).collect()
    }
}
