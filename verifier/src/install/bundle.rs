//! A bundle's members, sorted by what one yes would do with each.

use aromba_catalog::manifest::{Kind, Weight};
use aromba_catalog::trust::{Release, VerifiedIndex};
use aromba_catalog::{Digest, Listing, Result, words};
use aromba_io::terminal::{BOLD, DIM, GREEN, PLAIN, Page, YELLOW};
use serde::Serialize;

use crate::consent::offer;
use crate::store::Store;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    WouldInstall,
    Installed,
    /// A PIN is good for one skill, so these are offered on their own.
    NeedsPin,
    Missing,
}

#[derive(Serialize)]
pub struct Member {
    pub name: String,
    pub standing: Standing,
    pub sha256: Option<Digest>,
    #[serde(skip)]
    pub release: Option<Release>,
}

pub struct Bundle {
    pub listing: Listing,
    pub members: Vec<Member>,
}

impl Bundle {
    pub fn resolve(store: &Store, index: &VerifiedIndex, listing: &Listing) -> Result<Self> {
        let member = |name: &String| {
            // What cannot be read or newly installed is as good as missing.
            let is_offered =
                |one: &Release| one.listing.manifest.kind != Kind::Bundle && index.require_available(one).is_ok();
            let release = index.find(name).ok().flatten().filter(is_offered);
            let standing = match &release {
                _ if store.is_installed(name) => Standing::Installed,
                None => Standing::Missing,
                Some(release) if release.listing.needs_pin() => Standing::NeedsPin,
                Some(_) => Standing::WouldInstall,
            };
            let sha256 = release.as_ref().and_then(|release| Some(release.package.as_ref()?.sha256));
            Member { name: name.clone(), standing, sha256, release }
        };
        Ok(Self { listing: listing.clone(), members: listing.manifest.members.iter().map(member).collect() })
    }

    /// A bundle has no package, so consent goes to the digest of its members' digests.
    pub fn digest(&self) -> Digest {
        let lines = self.members.iter().filter_map(|member| Some(format!("{}  {}\n", member.sha256?, member.name)));
        Digest::of(lines.collect::<String>().as_bytes())
    }

    fn would_install(&self) -> Vec<&Listing> {
        let members = self.members.iter().filter(|member| member.standing == Standing::WouldInstall);
        members.filter_map(|member| Some(&member.release.as_ref()?.listing)).collect()
    }

    pub fn weight(&self) -> Weight {
        self.would_install().iter().map(|listing| listing.manifest.weight).sum()
    }

    pub fn permissions(&self) -> Vec<words::Statement> {
        words::united_permissions(&self.would_install())
    }

    /// The weight and permissions are those of the members that would be installed.
    pub fn offer(&self) -> Page {
        let mut page = offer::title(&self.listing, self.weight());
        let rows = self.members.iter().map(|member| {
            let standing = match member.standing {
                Standing::WouldInstall => (GREEN, "would be installed"),
                Standing::Installed => (DIM, "already installed"),
                Standing::NeedsPin => (YELLOW, "needs the PIN: install it on its own"),
                Standing::Missing => (YELLOW, "missing from the catalog"),
            };
            let is_community = member.release.as_ref().is_some_and(|release| release.listing.community);
            let note = if is_community { words::COMMUNITY } else { "" };
            vec![(BOLD, member.name.clone()), (standing.0, standing.1.into()), (PLAIN, note.into())]
        });
        offer::section(&mut page, "Members", rows);
        if !self.would_install().is_empty() {
            offer::permissions(&mut page, &self.permissions());
        }
        offer::facts(&mut page, &[("Digest", self.digest().to_string())]);
        page
    }
}
