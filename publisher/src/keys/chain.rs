//! The roots in a keys folder, verified as a client verifies them.

use std::path::{Path, PathBuf};

use aromba_catalog::trust::{PublicKey, Source, TrustedRoot, root_path, root_signature_path};
use aromba_catalog::{Digest, Error, Result, limits, text};
use aromba_io::files;
use aromba_io::folder::FolderSource;

pub struct Chain {
    folder: PathBuf,
    /// Oldest first, and never empty.
    roots: Vec<TrustedRoot>,
}

impl Chain {
    pub fn read(folder: &Path) -> Result<Self> {
        let first = files::read_if_found(&folder.join(root_path(1)), limits::ROOT)?.ok_or_else(|| {
            let message = format!("{} holds no {}", folder.display(), root_path(1));
            Error::new("no-keys", message, "name the keys folder with --keys, or make one with `aromba-publish keygen`")
        })?;
        let roots = walk(&mut FolderSource(folder.into()), Digest::of(&first)).map_err(|error| {
            let hint = "restore the folder from version control; a root is signed byte for byte, line ends too".into();
            Error { hint, ..error.about(folder.display()) }
        })?;
        Ok(Self { folder: folder.into(), roots })
    }

    pub fn roots(&self) -> &[TrustedRoot] {
        &self.roots
    }

    pub fn newest(&self) -> &TrustedRoot {
        &self.roots[self.roots.len() - 1]
    }

    /// Where the next root and its signatures wait until there are enough of them.
    pub fn pending(&self) -> PathBuf {
        self.folder.join("pending")
    }

    pub fn has_pending(&self) -> bool {
        self.pending().join(root_path(self.newest().document().version + 1)).exists()
    }

    pub fn is_release_key(&self, key: &PublicKey) -> bool {
        self.newest().document().release_keys.contains(key)
    }

    pub fn require_release_key(&self, key: &PublicKey) -> Result<()> {
        if self.is_release_key(key) {
            return Ok(());
        }
        let root = self.newest().document();
        let message = format!("the key {} is not a release key of root {}", key.id(), root.version);
        let known = text::list(root.release_keys.iter().map(PublicKey::id));
        Err(Error::new("not-a-release-key", message, format!("its release keys: {known}")))
    }

    /// Refuses a catalog with a root that is not ours, since servers may already have taken it.
    pub fn require_ahead_of(&self, catalog: &mut dyn Source) -> Result<()> {
        for version in 1..=self.roots.len() + 1 {
            let path = root_path(version as u64);
            let Some(theirs) = catalog.optional(&path, limits::ROOT)? else { return Ok(()) };
            let (code, hint) = match self.roots.get(version - 1) {
                Some(ours) if ours.sha256() == Digest::of(&theirs) => continue,
                Some(_) if version == 1 => ("other-catalog", "it was published with other keys; check both paths"),
                Some(_) => ("root-forked", "a published root never changes; restore it, and rotate on from there"),
                None => ("keys-behind", "bring the keys folder up to date"),
            };
            return Err(Error::new(code, format!("its {path} is not in {}", self.folder.display()), hint));
        }
        Ok(())
    }

    /// Paths and bytes to publish, each root after its signatures.
    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let mut found = Vec::new();
        for (at, root) in self.roots.iter().enumerate() {
            let (before, root) = (self.roots[at.saturating_sub(1)].document(), root.document());
            let keys = root.root_keys.iter().chain(before.root_keys.iter().filter(|key| !root.root_keys.contains(key)));
            for path in keys.map(|key| root_signature_path(root.version, key)).chain([root_path(root.version)]) {
                found.extend(files::read_if_found(&self.folder.join(&path), limits::ROOT)?.map(|bytes| (path, bytes)));
            }
        }
        Ok(found)
    }
}

/// Every root that a source has, oldest first.
pub fn walk(source: &mut dyn Source, fingerprint: Digest) -> Result<Vec<TrustedRoot>> {
    let mut roots = vec![TrustedRoot::pin(source, fingerprint)?];
    while let Some(next) = roots[roots.len() - 1].next(source)? {
        roots.push(next);
    }
    Ok(roots)
}
