//! Stored JSON documents. Each has a format number, so that an older release never misreads a newer one's.

use std::path::Path;

use aromba_catalog::trust::parse_document;
use aromba_catalog::{Result, limits};
use aromba_io::{durable, files};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const FORMAT: u32 = 1;

/// The `format` field of a stored document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format;

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(FORMAT)
    }
}

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            FORMAT => Ok(Self),
            other => Err(D::Error::custom(format!("format {other} is not one that this release reads"))),
        }
    }
}

/// Parses a document whose type has a [`Format`] field. `path` is for messages.
pub fn parse<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T> {
    parse_document(path.display(), bytes, FORMAT, |_| FORMAT)
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    files::read_if_found(path, limits::INDEX)?.map(|bytes| parse(path, &bytes)).transpose()
}

/// A document as one line.
pub fn line(document: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec(document).expect("our types have string keys");
    bytes.push(b'\n');
    bytes
}

/// Replaces a document, atomically and durably, for its owner's eyes alone. Makes its folder if need be.
pub fn write(path: &Path, document: &impl Serialize) -> Result<()> {
    durable::make_folder(durable::folder_of(path), 0o700)?;
    durable::replace(path, 0o600, &line(document))
}
