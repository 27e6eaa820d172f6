//! Renders a verified catalog as a static site. The same catalog always gives the same bytes.
//!
//! A skill's two files, `NAME/index.html` and `NAME/skill.json`, depend on its own versions and on
//! [`Catalog::stamp`], and on nothing else. While both stay the same, a build may keep them: see [`Page::Keep`].

mod assets;
mod markup;
mod pages;
mod site;

use std::cmp::Reverse;

use aromba_catalog::package::Files;
use aromba_catalog::trust::{Release, TrustedRoot, VerifiedIndex};
use aromba_catalog::{Digest, Result};
use rayon::prelude::*;

use crate::site::Site;

/// All that the site shows.
pub struct Catalog<'a> {
    pub title: &'a str,
    /// Where the catalog is served, with or without a last slash.
    pub base_url: Option<&'a str>,
    pub index: &'a VerifiedIndex,
    /// Every root, the first one first.
    pub roots: &'a [TrustedRoot],
    /// In the index's order.
    pub skills: Vec<Skill<'a>>,
}

pub struct Skill<'a> {
    /// The one that the index offers, and then the others. After a step back, some of those are higher.
    pub versions: &'a [Release],
    pub page: Page<'a>,
}

#[derive(Clone, Copy)]
pub enum Page<'a> {
    /// Render it from the files of the offered version's verified package.
    Render(&'a Files),
    /// The output already holds it, rendered from these very versions under the same stamp.
    /// A bundle has no files and depends on its members, so it is rendered whichever is given.
    Keep,
}

impl<'a> Skill<'a> {
    fn offered(&self) -> &'a Release {
        &self.versions[0]
    }

    /// Each version, highest first, with the one below it.
    fn steps(&self) -> Vec<(&'a Release, Option<&'a Release>)> {
        let mut sorted = Vec::from_iter(self.versions);
        sorted.sort_by_key(|release| Reverse(&release.listing.manifest.version));
        (0..sorted.len()).map(|at| (sorted[at], sorted.get(at + 1).copied())).collect()
    }
}

impl Catalog<'_> {
    /// A digest of all that skills' pages have in common: this renderer, the title, the address, keys and revocations.
    /// It does not look at `skills`, so it can be taken before they are filled in.
    pub fn stamp(&self) -> Digest {
        let shared =
            (env!("RENDERER_MARK"), self.title, self.base_url, self.index.root().sha256(), self.index.revoked());
        Digest::of(format!("{shared:?}").as_bytes())
    }
}

/// Gives each file of the site to `sink`, as a path relative to the catalog and its bytes, from several threads.
pub fn render(catalog: &Catalog, sink: impl Fn(&str, &[u8]) -> Result<()> + Sync) -> Result<()> {
    let site = Site::new(catalog, &sink);
    let skills = || catalog.skills.par_iter().try_for_each(|skill| pages::skill::write(&site, skill));
    let whole = || {
        assets::write(&site)?;
        pages::trust::write(&site)?;
        pages::feed::write(&site)?;
        pages::write_sitemap(&site)?;
        pages::write_not_found(&site)
    };
    let (skills, whole) = rayon::join(skills, whole);
    // The list goes last, so that it never links to a page that is not there yet.
    skills.and(whole).and_then(|()| pages::list::write(&site))
}
