//! What would change for the servers that follow a published catalog.

use aromba_catalog::changes::{self, Change};
use aromba_catalog::manifest::Permissions;
use aromba_catalog::trust::{Source, root_path};
use aromba_catalog::{Digest, Error, Listing, Result, index, limits, text};
use semver::Version;
use serde::Serialize;

use crate::address::Address;
use crate::keys;
use crate::published::Published;
use crate::sources::Sources;

/// A skill that is new, or that differs from the one on offer.
#[derive(Serialize)]
pub struct Difference {
    name: String,
    /// `None` for a new skill.
    from: Option<Version>,
    to: Version,
    needs_pin: bool,
    widens: bool,
    changes: Vec<Change>,
}

/// With no fingerprint the catalog is taken at its word, as nothing is signed or installed on the strength of it.
pub fn read(catalog: &str, trust: Option<Digest>) -> Result<Published> {
    let mut address = Address::of(catalog);
    let source: &mut dyn Source = &mut address;
    let own = || source.required(&root_path(1), limits::ROOT).map(|root| Digest::of(&root));
    let fingerprint = trust.map_or_else(own, Ok)?;
    let roots = keys::walk(source, fingerprint)?;
    let missing =
        || Error::new("catalog-file-missing", format!("the catalog has no {}", index::FILE), "build it first");
    let index = Published::fetch_index(source, &roots)?.ok_or_else(missing)?;
    Published::read(address, index)
}

/// Gives the differences, and adds a warning for each that widens what a published skill may do.
pub fn compare(published: &Published, sources: &mut Sources) -> Vec<Difference> {
    let mut differences = Vec::new();
    for draft in &mut sources.skills {
        let Some(new) = &draft.listing else { continue };
        let old = published.skills.get(new.name()).and_then(|versions| versions.all().next());
        let old = old.map(|release| &release.listing);
        if old == Some(new) {
            continue;
        }
        let changes = changes::between(old.unwrap_or(&bare(new)), new);
        let wider = Vec::from_iter(changes.iter().filter(|change| change.widens()));
        for change in wider.iter().filter(|_| old.is_some()) {
            let message = format!("{} may do more than before: {}", new.name(), change.text);
            let fix = "be sure that it needs to; every owner will be asked to consent again";
            draft.problems.push(draft.warning_at("permissions", "permissions-widened", message, fix));
        }
        differences.push(Difference {
            name: new.name().into(),
            from: old.map(|old| old.manifest.version.clone()),
            to: new.manifest.version.clone(),
            needs_pin: new.needs_pin(),
            widens: !wider.is_empty(),
            changes,
        });
    }
    differences
}

/// The same skill with nothing in it, against which all that it brings is new.
fn bare(listing: &Listing) -> Listing {
    let mut manifest = listing.manifest.clone();
    (manifest.permissions, manifest.secrets, manifest.needs) = (Permissions::default(), Vec::new(), Vec::new());
    Listing { manifest, chores: Vec::new(), tools: Vec::new(), runbooks: Vec::new(), community: false }
}

impl Difference {
    pub fn heading(&self) -> String {
        let from = self.from.as_ref().map_or("new".into(), |from| format!("was {from}"));
        let pin = if self.needs_pin { ", needs the PIN" } else { "" };
        let wider = if self.widens && self.from.is_some() { ", wider permissions" } else { "" };
        format!("{} {} ({from}{pin}{wider})", self.name, self.to)
    }

    /// A line each, beginning with `+`, `-` or `~`.
    pub fn lines(&self) -> String {
        self.changes.iter().map(|change| format!("{}\n", text::one_line(&change.to_string()))).collect()
    }
}
