//! Secret keys, and the public chain of roots in the keys folder.

mod chain;
pub mod keygen;
mod next_root;
pub mod rotate;
mod signer;

pub use chain::{Chain, walk};
pub use signer::Signer;

use std::path::{Component, Path, PathBuf};

use aromba_catalog::trust::{PublicKey, Root};
use aromba_catalog::{Error, Result};
use aromba_io::PathContext;

const ROOT_DAYS: u32 = 730;
const RELEASE_PUBLIC: &str = "release.pub";

/// What `minisign -p` reads.
fn public_file(key: &PublicKey) -> String {
    format!("untrusted comment: minisign public key {}\n{key}\n", key.id())
}

/// Indented, as roots are reviewed before they are signed.
fn root_bytes(root: &Root) -> Vec<u8> {
    (serde_json::to_string_pretty(root).expect("a root has string keys") + "\n").into()
}

/// Refuses a secret's place if it lies in a folder that gets published. Neither needs to exist yet.
pub fn require_outside(secret: &Path, public: &Path) -> Result<()> {
    if !resolved(secret)?.starts_with(resolved(public)?) {
        return Ok(());
    }
    let message = format!("{} lies in {}, which is public", secret.display(), public.display());
    Err(Error::new("secret-in-public-folder", message, "keep secret keys outside it"))
}

fn resolved(path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).at("find", path)?.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    Ok(resolved)
}
