//! The trust page: keys, rotations, expiry and revocations.

use aromba_catalog::trust::{PublicKey, Root, TrustedRoot, root_path};
use aromba_catalog::{Digest, Result, text};
use serde::Serialize;

use super::day;
use crate::site::Site;

#[derive(Serialize)]
struct Key {
    id: String,
    text: String,
}

#[derive(Serialize)]
struct Rotation {
    version: u64,
    url: String,
    sha256: Digest,
    published: String,
    expires: String,
    changes: Vec<String>,
}

pub fn write(site: &Site) -> Result<()> {
    let (index, roots) = (site.catalog.index, site.catalog.roots);
    let root = index.root().document();
    let keys = |keys: &[PublicKey]| -> Vec<Key> {
        keys.iter().map(|key| Key { id: key.id(), text: key.to_string() }).collect()
    };
    let rotations: Vec<Rotation> = (0..roots.len()).rev().map(|at| rotation(&roots[at], roots[..at].last())).collect();
    let context = tera::context! {
        serial => &index.seen().serial,
        signer => &index.seen().signer,
        published => &day(index.published()),
        index_expires => &day(index.expires()),
        root_expires => &day(root.expires),
        threshold => &root.threshold,
        root_keys => &keys(&root.root_keys),
        release_keys => &keys(&root.release_keys),
        revoked => index.revoked(),
        rotations,
    };
    site.write_page("trust/index.html", "trust.html", context)
}

fn rotation(trusted: &TrustedRoot, before: Option<&TrustedRoot>) -> Rotation {
    let root = trusted.document();
    let changes = match before {
        Some(before) => changes(before.document(), root),
        None => {
            let roots = text::count(root.root_keys.len(), "root key");
            vec![format!("The first root, with {roots} and {}", text::count(root.release_keys.len(), "release key"))]
        }
    };
    Rotation {
        version: root.version,
        url: root_path(root.version),
        sha256: trusted.sha256(),
        published: day(root.published),
        expires: day(root.expires),
        changes,
    }
}

fn changes(old: &Root, new: &Root) -> Vec<String> {
    let mut said = Vec::new();
    for (role, is_added, key) in new.keys_changed_since(old) {
        said.push(format!("{} the {role} key {}", if is_added { "Added" } else { "Retired" }, key.id()));
    }
    if old.threshold != new.threshold {
        said.push(format!("Changed the threshold from {} to {}", old.threshold, new.threshold));
    }
    if said.is_empty() {
        said.push("Renewed, with the same keys".into());
    }
    said
}
