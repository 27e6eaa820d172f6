//! Verifies what is new as a client would, and renders the site from what was verified.

use std::collections::BTreeSet;
use std::sync::Mutex;

use aromba_catalog::package::Files;
use aromba_catalog::trust::{Release, VerifiedIndex, VerifiedPackage};
use aromba_catalog::{Digest, Result};
use aromba_site::{Catalog, Page, Skill};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::output::Output;
use crate::formats::well_known;
use crate::keys::Chain;
use crate::published::Published;
use crate::schema;
use crate::sources::Sources;

const LEDGER: &str = ".site.json";
const FORMAT: u32 = 1;

/// What the last build rendered, so that the next can keep what is still true and remove what is not.
#[derive(Serialize, Deserialize)]
struct Ledger {
    format: u32,
    index: Digest,
    stamp: Digest,
    files: BTreeSet<String>,
}

struct Verified {
    /// The offered one first.
    versions: Vec<Release>,
    /// `None` if its page is kept, or it is a bundle.
    package: Option<VerifiedPackage>,
    is_kept: bool,
}

pub fn render(
    sources: &Sources,
    published: Option<&Published>,
    chain: &Chain,
    index: &VerifiedIndex,
    output: &Output,
) -> Result<()> {
    let settings = &sources.settings;
    let mut catalog = Catalog {
        title: &settings.title,
        base_url: settings.base_url.as_deref(),
        index,
        roots: chain.roots(),
        skills: Vec::new(),
    };
    let stamp = catalog.stamp();
    let ledger = output.read(LEDGER).and_then(|bytes| serde_json::from_slice::<Ledger>(&bytes).ok());
    let ledger = ledger.filter(|ledger| ledger.format == FORMAT);
    let rendered = published.filter(|published| {
        let fits = |ledger: &Ledger| ledger.stamp == stamp && ledger.index == published.index_sha256;
        !output.was_interrupted() && ledger.as_ref().is_some_and(fits)
    });
    let verify = |at| verify(index.release_at(at)?, index, rendered, output);
    let verified: Vec<Verified> = (0..index.skill_count()).into_par_iter().map(verify).collect::<Result<_>>()?;

    let no_files = Files::new();
    catalog.skills.extend(verified.iter().map(|one| {
        let files = one.package.as_ref().map_or(&no_files, |package| package.skill().files());
        Skill { versions: &one.versions, page: if one.is_kept { Page::Keep } else { Page::Render(files) } }
    }));
    let kept = verified.iter().filter(|one| one.is_kept).flat_map(|one| pages_of(one.name()));
    let files = Mutex::new(BTreeSet::from_iter(kept));
    let sink = |path: &str, bytes: &[u8]| {
        files.lock().expect("no writer panics").insert(path.into());
        output.put(path, bytes)
    };
    aromba_site::render(&catalog, sink)?;
    well_known::render(&output.address(), index)?.par_iter().try_for_each(|(path, bytes)| sink(path, bytes))?;
    sink(schema::FILE, schema::render().as_bytes())?;

    let files = files.into_inner().expect("no writer panics");
    ledger.iter().flat_map(|old| old.files.difference(&files)).try_for_each(|stale| output.remove_page(stale))?;
    let ledger = Ledger { format: FORMAT, index: Digest::of(&index.signed().bytes), stamp, files };
    output.put(LEDGER, &serde_json::to_vec(&ledger).expect("a ledger has string keys"))
}

/// An entry that is as it was has passed before, and its package's digest was checked on the way here.
fn verify(release: Release, index: &VerifiedIndex, rendered: Option<&Published>, output: &Output) -> Result<Verified> {
    let (source, name) = (&mut output.address(), release.listing.name());
    let before = rendered.and_then(|published| published.skills.get(name));
    let before = before.filter(|before| before.offered.as_deref() == Some(&*release));
    if let Some(before) = before.filter(|_| pages_of(name).iter().all(|page| output.has(page))) {
        return Ok(Verified {
            versions: [release].into_iter().chain(before.others.iter().cloned()).collect(),
            package: None,
            is_kept: true,
        });
    }
    let package = release.package.as_ref().map(|_| VerifiedPackage::fetch(source, index, &release)).transpose()?;
    let others: Vec<Release> = index.earlier(source, &release)?.into_iter().collect::<Result<_>>()?;
    for other in others.iter().filter(|other| other.package.is_some()) {
        other.fetch_signed(source, index)?;
    }
    Ok(Verified { versions: [release].into_iter().chain(others).collect(), package, is_kept: false })
}

fn pages_of(skill: &str) -> [String; 2] {
    ["index.html", "skill.json"].map(|file| format!("{skill}/{file}"))
}

impl Verified {
    fn name(&self) -> &str {
        self.versions[0].listing.name()
    }
}
