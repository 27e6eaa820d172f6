//! Reads an index in one pass that only notes where each entry lies, and its name.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Result;
use crate::index::{self, Index};
use crate::trust::parse_document;

/// Positions in the index's bytes.
pub struct Place {
    pub start: usize,
    /// Empty where the entry has none.
    pub name: Range<usize>,
}

#[derive(Deserialize)]
struct Named<'a> {
    name: &'a str,
}

pub fn name_of(raw: &str) -> Option<&str> {
    serde_json::from_str(raw).ok().map(|Named { name }| name)
}

pub fn skim(bytes: &[u8]) -> Result<Index<Place>> {
    let range = |part: &str| {
        let start = part.as_ptr().addr() - bytes.as_ptr().addr();
        start..start + part.len()
    };
    // In our own indexes the name tells where its entry starts. A raw value tells it in any, but is read twice.
    let by_name = |Named { name }| {
        let name = range(name);
        Some(Place { start: bytes[..name.start].strip_suffix(br#"{"name":""#)?.len(), name })
    };
    let by_raw_value =
        |raw: &RawValue| Some(Place { start: range(raw.get()).start, name: name_of(raw.get()).map_or(0..0, range) });
    match parse(bytes).ok().and_then(|index| placed(index, by_name)) {
        Some(index) => Ok(index),
        None => Ok(placed(parse(bytes)?, by_raw_value).expect("every raw value has a place")),
    }
}

fn parse<'a, E: Deserialize<'a>>(bytes: &'a [u8]) -> Result<Index<E>> {
    parse_document(index::FILE, bytes, index::FORMAT, |index: &Index<E>| index.format)
}

fn placed<E>(index: Index<E>, place: impl Fn(E) -> Option<Place>) -> Option<Index<Place>> {
    let Index { format, catalog, root, serial, published, expires, skills, revoked, removed } = index;
    let skills = skills.into_iter().map(place).collect::<Option<_>>()?;
    Some(Index { format, catalog, root, serial, published, expires, skills, revoked, removed })
}
