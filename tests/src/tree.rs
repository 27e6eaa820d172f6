//! Folders as values, to show that something did or did not change.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use aromba_catalog::Digest;
use walkdir::WalkDir;

/// The digest of each file, and the target of each link, by relative path.
pub type Tree = BTreeMap<PathBuf, String>;

/// All that a folder holds, but for folders. A missing one holds nothing.
pub fn tree(folder: &Path) -> Tree {
    let entries = WalkDir::new(folder).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
    let describe = |entry: walkdir::DirEntry| {
        let content = match fs::read_link(entry.path()) {
            Ok(target) => format!("-> {}", target.display()),
            Err(_) if entry.file_type().is_file() => Digest::of(&fs::read(entry.path()).unwrap()).to_string(),
            Err(_) => "special".into(),
        };
        (entry.path().strip_prefix(folder).unwrap().to_owned(), content)
    };
    entries.map(describe).collect()
}

/// Writes a file, and makes the folders above it.
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
