//! The pinned catalog, in one file so that it changes in one step: a line of [`Head`], then the index's own bytes.
//!
//! A run reads the head alone, so its cost does not grow with the catalog.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use aromba_catalog::index::Revocation;
use aromba_catalog::trust::{Seen, SignedIndex, Source, TrustedRoot, VerifiedIndex};
use aromba_catalog::{Error, Result};
use aromba_io::{PathContext, durable, files, terminal};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::document::{self, Format};
use super::{Locked, Record, Store};

/// How far ahead an index's date may be before the clock is doubted.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    format: Format,
    pub root: TrustedRoot,
    pub seen: Seen,
    /// When the index or its root runs out, whichever is first.
    pub expires: Timestamp,
    /// The revocations of installed skills.
    pub revoked: Vec<Revocation>,
    etag: Option<String>,
    signature: String,
}

impl Head {
    pub fn revocation(&self, record: &Record) -> Option<&Revocation> {
        self.revoked.iter().find(|revocation| revocation.sha256 == record.sha256)
    }

    pub fn require_usable(&self, record: &Record) -> Result<()> {
        let name = record.name();
        if let Some(revocation) = self.revocation(record) {
            let hint = format!("`aromba-verify update {name}` looks for a newer version; `remove` takes this one away");
            Err(Error::new("revoked", format!("{} is revoked: {}", record.listing, revocation.reason), hint))
        } else if !record.enabled {
            Err(Error::new("disabled", format!("{name} is disabled"), format!("run `aromba-verify enable {name}`")))
        } else {
            Ok(())
        }
    }
}

impl Store {
    fn catalog_path(&self) -> PathBuf {
        self.var().join("catalog")
    }

    pub fn is_initialized(&self) -> bool {
        self.catalog_path().exists()
    }

    fn open_catalog(&self) -> Result<(Head, impl Read)> {
        let path = self.catalog_path();
        let file = files::if_found(File::open(&path)).at("read", &path)?.ok_or_else(|| self.not_initialized())?;
        let (mut reader, mut line) = (BufReader::new(file), Vec::new());
        reader.read_until(b'\n', &mut line).at("read", &path)?;
        Ok((document::parse(&path, &line)?, reader))
    }

    pub fn head(&self) -> Result<Head> {
        Ok(self.open_catalog()?.0)
    }

    /// Each revocation that hits an installed skill, with that skill's record.
    pub fn revoked_skills<'a>(&self, head: &'a Head) -> Result<Vec<(Record, &'a Revocation)>> {
        let mut found = Vec::new();
        for revocation in &head.revoked {
            let record = self.record(&revocation.name)?.filter(|record| record.sha256 == revocation.sha256);
            found.extend(record.map(|record| (record, revocation)));
        }
        Ok(found)
    }

    fn stored(&self) -> Result<(Head, SignedIndex)> {
        let (head, mut rest) = self.open_catalog()?;
        let mut bytes = Vec::new();
        rest.read_to_end(&mut bytes).at("read", self.catalog_path())?;
        let signed = SignedIndex { bytes: bytes.into(), signature: head.signature.clone(), etag: head.etag.clone() };
        Ok((head, signed))
    }

    /// The index of the last refresh, verified again. It may have expired.
    pub fn index(&self) -> Result<VerifiedIndex> {
        let (head, signed) = self.stored()?;
        VerifiedIndex::verify(&head.root, signed, Some(&head.seen))
            .map_err(|error| Error { hint: "run `aromba-verify refresh`".into(), ..error.about("the stored catalog") })
    }
}

impl Locked<'_> {
    /// Walks to the newest root, then fetches and verifies the index. Also tells whether anything changed.
    /// The index goes to the disk while the caller works on; [`Self::catalog_kept`] waits for that.
    pub fn refresh(&self, source: &mut dyn Source) -> Result<(Arc<VerifiedIndex>, bool)> {
        let held = self.head()?;
        let mut root = held.root.clone();
        let walked = root.catch_up(source);
        if root != held.root {
            // Kept even if the index then fails: a key that was retired must never count again.
            let (head, signed) = self.stored()?;
            write(&self.catalog_path(), &Head { root: root.clone(), ..head }, &signed.bytes)?;
        }
        walked?;

        let index = Arc::new(fetch_index(self, source, &root, &held)?);
        require_current(&index)?;
        let head = self.head_for(&index)?;
        let changed = head != held;
        if changed || !self.holds(&index) {
            let (path, index) = (self.catalog_path(), index.clone());
            let keep = move || write(&path, &head, &index.signed().bytes);
            match thread::Builder::new().spawn(keep.clone()) {
                Ok(writer) => self.keeping.set(Some(writer)),
                Err(_) => keep()?,
            }
        }
        Ok((index, changed))
    }

    pub fn catalog_kept(&self) -> Result<()> {
        self.keeping.take().map_or(Ok(()), |writer| writer.join().expect("writing does not panic"))
    }

    /// Pins a catalog, in place of any other.
    pub fn pin_catalog(&self, index: &VerifiedIndex) -> Result<()> {
        write(&self.catalog_path(), &self.head_for(index)?, &index.signed().bytes)
    }

    /// Whether the stored copy is whole, so that a refresh also mends a damaged one.
    fn holds(&self, index: &VerifiedIndex) -> bool {
        self.stored().is_ok_and(|(_, stored)| *stored.bytes == *index.signed().bytes)
    }

    fn head_for(&self, index: &VerifiedIndex) -> Result<Head> {
        let installed = self.installed_names()?;
        let revoked = index.revoked().iter().filter(|revocation| installed.binary_search(&revocation.name).is_ok());
        Ok(Head {
            format: Format,
            root: index.root().clone(),
            seen: index.seen(),
            expires: index.expires().min(index.root().document().expires),
            revoked: revoked.cloned().collect(),
            etag: index.signed().etag.clone(),
            signature: index.signed().signature.clone(),
        })
    }
}

fn write(path: &Path, head: &Head, index: &[u8]) -> Result<()> {
    durable::replace_with_parts(path, 0o600, &[&document::line(head), index])
}

fn fetch_index(store: &Store, source: &mut dyn Source, root: &TrustedRoot, held: &Head) -> Result<VerifiedIndex> {
    // Some hosts make an ETag of size and date alone, which a renewed index may keep. That must not freeze a server.
    let mut etag = held.etag.as_deref().filter(|_| Timestamp::now() < held.expires);
    loop {
        match SignedIndex::fetch(source, etag.take())? {
            Some(signed) => return VerifiedIndex::verify(root, signed, Some(&held.seen)),
            // If the stored copy no longer verifies, the next round fetches it whole.
            None => {
                if let Ok(index) = store.index() {
                    return Ok(index);
                }
            }
        }
    }
}

/// Refuses an expired index. One from the future only warns, as the fault is most likely this machine's clock.
pub fn require_current(index: &VerifiedIndex) -> Result<()> {
    let now = Timestamp::now();
    if index.published().duration_since(now) > CLOCK_SLACK {
        let published = index.published();
        terminal::warn(format_args!(
            "the index is dated {published:.0}, in the future; is this machine's clock right?"
        ));
    }
    index.require_fresh(now)
}
