//! The catalog's knowledge skills, where Agent Skills clients look for them: under `.well-known/`.

use aromba_catalog::index::Entry;
use aromba_catalog::manifest::Kind;
use aromba_catalog::package::{self, Files};
use aromba_catalog::trust::{Fetched, Release, Source, VerifiedIndex, VerifiedPackage};
use aromba_catalog::{Digest, Error, Result, limits};
use rayon::prelude::*;
use serde_json::json;

use super::agent_skills;
use super::notes::Notes;
use crate::address::Address;

const CURRENT: &str = ".well-known/agent-skills";
const OLDER: &str = ".well-known/skills";
const DISCOVERY: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

/// Other clients know nothing of yanks, revocations or reviews, so they are offered no skill that needs such a mark.
fn is_offered(index: &VerifiedIndex, entry: &Entry) -> bool {
    entry.listing.manifest.kind == Kind::Knowledge && !entry.listing.community && index.require_available(entry).is_ok()
}

/// Every file of both layouts, by its path in the catalog: discovery 0.2.0, and the older one with no digests.
pub fn render(catalog: &Address, index: &VerifiedIndex) -> Result<Files> {
    let mut releases: Vec<Release> =
        index.releases_where(|raw| raw.contains("\"knowledge\"")).collect::<Result<_>>()?;
    releases.retain(|release| is_offered(index, release));
    let as_folder = |release: &Release| {
        let package = VerifiedPackage::fetch(&mut catalog.clone(), index, release)?;
        Ok(agent_skills::folder(&release.listing, package.skill().files(), &mut Notes::default()))
    };
    let folders: Vec<Files> = releases.par_iter().map(as_folder).collect::<Result<_>>()?;

    let (mut site, mut current, mut older) = (Files::new(), Vec::new(), Vec::new());
    for (release, folder) in releases.iter().zip(folders) {
        let (name, description) = (release.listing.name(), &release.listing.manifest.description);
        let (kind, url, artifact) = match folder.len() {
            1 => ("skill-md", format!("{name}/{}", agent_skills::FILE), folder[agent_skills::FILE].clone()),
            _ => ("archive", format!("{name}.tar.gz"), package::pack(&folder)?),
        };
        let digest = format!("sha256:{}", Digest::of(&artifact));
        current.push(json!({ "name": name, "type": kind, "description": description, "url": url, "digest": digest }));
        site.insert(format!("{CURRENT}/{url}"), artifact);

        older.push(json!({ "name": name, "description": description, "files": Vec::from_iter(folder.keys()) }));
        site.extend(folder.into_iter().map(|(path, bytes)| (format!("{OLDER}/{name}/{path}"), bytes)));
    }
    let indexes = [(CURRENT, json!({ "$schema": DISCOVERY, "skills": current })), (OLDER, json!({ "skills": older }))];
    site.extend(indexes.map(|(layout, index)| (format!("{layout}/index.json"), format!("{index}\n").into())));
    Ok(site)
}

/// Nothing here is signed, so a deployed copy is compared with what the signed packages give.
pub fn check(catalog: &Address, index: &VerifiedIndex) -> Result<()> {
    for (path, expected) in &render(catalog, index)? {
        let Fetched::Body { body, .. } = catalog.clone().fetch(path, limits::UNPACKED, None)? else {
            let hint = "upload dot-folders too; for GitHub Pages, set `include-hidden-files: true`";
            return Err(Error::new("well-known-missing", format!("the catalog has no {path}"), hint));
        };
        if *body != **expected {
            let message = format!("{path} is not what the signed packages give");
            return Err(Error::new("well-known-differs", message, "build and upload again, with this release"));
        }
    }
    Ok(())
}
