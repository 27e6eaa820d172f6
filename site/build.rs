//! Gives the renderer a mark of its own sources, so that a page kept from another renderer is known to be stale.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // The catalog crate holds the plain words.
    for folder in ["assets", "src", "templates", "../catalog/src"] {
        println!("cargo::rerun-if-changed={folder}");
        absorb(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=RENDERER_MARK={:x}", hasher.finish());
    Ok(())
}

fn absorb(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        return fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let mut inside = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<PathBuf>>>()?;
    inside.sort();
    inside.iter().try_for_each(|path| absorb(path, hasher))
}
