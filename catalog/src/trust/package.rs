//! A package, checked against its entry in a verified index.

use std::ops::Deref;

use super::signature::{self, TAMPERED};
use super::{Body, Role, Source, VerifiedIndex};
use crate::check::Skill;
use crate::index::{Entry, FileRef, PackageRef};
use crate::limits::{self, Limit};
use crate::{Digest, Error, Result, package};

/// An entry that a verified index vouches for.
#[derive(Clone, Debug)]
pub struct Release(Entry);

impl Release {
    pub(super) fn new(entry: Entry) -> Self {
        Self(entry)
    }

    pub fn into_entry(self) -> Entry {
        self.0
    }

    pub fn package_ref(&self) -> Result<&PackageRef> {
        let refusal = || Error::new("no-package", format!("{} has no package", self.listing), "install its members");
        self.package.as_ref().ok_or_else(refusal)
    }

    /// The package's bytes, with the size and digest that the index signed.
    pub fn fetch_packed(&self, source: &mut dyn Source) -> Result<Vec<u8>> {
        self.fetch_body(source).map(Vec::from)
    }

    fn fetch_body(&self, source: &mut dyn Source) -> Result<Body> {
        let reference = self.package_ref()?;
        fetch_exact(source, &reference.url, reference.size, reference.sha256, limits::PACKAGE)
    }

    /// [`Self::fetch_packed`], and the package's own signature is good. What it holds is not judged.
    pub fn fetch_signed(&self, source: &mut dyn Source, index: &VerifiedIndex) -> Result<Vec<u8>> {
        let (packed, shown) = (self.fetch_body(source)?, &self.listing);
        let (root, what) = (index.root(), format!("the package of {shown}"));
        let role = Role::Skill { catalog: root.fingerprint(), name: shown.name(), version: &shown.manifest.version };
        signature::verify(&what, &packed, self.package_ref()?.signature.as_bytes(), &root.document().release_keys)?
            .require_role(&what, role)?;
        Ok(packed.into())
    }
}

impl Deref for Release {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        &self.0
    }
}

/// A signed package that obeys the rules, and is what the index showed.
pub struct VerifiedPackage {
    skill: Skill,
    sha256: Digest,
    packed: Vec<u8>,
}

impl VerifiedPackage {
    pub fn fetch(source: &mut dyn Source, index: &VerifiedIndex, release: &Release) -> Result<Self> {
        let (packed, shown) = (release.fetch_signed(source, index)?, &release.listing);
        let files = package::unpack(&packed).map_err(|error| error.about(shown))?;
        let skill = Skill::accept(files, shown.community).map_err(|error| error.about(shown))?;
        if skill.listing() != shown {
            let message =
                format!("the package of {shown} holds another manifest, or other chores, than the index shows");
            return Err(Error::new("listing-mismatch", message, "tell the catalog's maintainer"));
        }
        Ok(Self { skill, sha256: release.package_ref()?.sha256, packed })
    }

    pub fn skill(&self) -> &Skill {
        &self.skill
    }

    pub fn sha256(&self) -> Digest {
        self.sha256
    }

    pub fn packed(&self) -> &[u8] {
        &self.packed
    }
}

impl FileRef {
    /// The file's bytes, if they have this size and digest.
    pub fn fetch(&self, source: &mut dyn Source) -> Result<Vec<u8>> {
        fetch_exact(source, &self.url, self.size, self.sha256, limits::INDEX).map(Vec::from)
    }
}

/// Fetches a file whose size and digest the index gives, and reads no more than that size.
fn fetch_exact(source: &mut dyn Source, path: &str, size: u64, sha256: Digest, most: Limit) -> Result<Body> {
    most.check(size).map_err(|error| error.about(path))?;
    let altered = |how: &str| Error::new("digest-mismatch", format!("{path} {how} the signed index says"), TAMPERED);
    match source.required(path, Limit { what: "the size that the index signed", bytes: size }) {
        Err(error) if error.code == "too-large" => Err(altered("is larger than")),
        Ok(body) if body.len() as u64 != size || Digest::of(&body) != sha256 => Err(altered("has another digest than")),
        other => other,
    }
}
