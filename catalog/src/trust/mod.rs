//! From bytes to verified types: [`TrustedRoot`], [`VerifiedIndex`], [`Release`], [`VerifiedPackage`].
//!
//! Their fields are private, so the only way to hold one is to have passed its checks.

mod body;
mod index;
mod package;
mod root;
mod signature;
mod source;
pub mod web;

pub use body::Body;
pub use index::{Seen, SignedIndex, VerifiedIndex};
pub use package::{Release, VerifiedPackage};
pub use root::{ROOT_FORMAT, Root, TrustedRoot, root_path, root_signature_path};
pub use signature::{PublicKey, Role};
pub use source::{Fetched, Source, html_page, too_slow};

use serde::Deserialize;

use crate::{Error, Result};

/// Parses a stored or published JSON document that has a `format` number.
pub fn parse_document<'a, T: Deserialize<'a>>(
    what: impl std::fmt::Display,
    bytes: &'a [u8],
    known_format: u32,
    format_of: impl FnOnce(&T) -> u32,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Head {
        format: u32,
    }
    let too_new = |format| {
        let message = format!("{what} has format {format}, and this release reads format {known_format}");
        Error::new("format-too-new", message, "upgrade Aromba")
    };
    let malformed = |cause: &dyn std::error::Error| {
        Error::new("malformed", format!("{what} is malformed: {cause}"), "restore it, or have it made again")
    };
    // Checking the text at once is quicker than checking each string.
    let text = str::from_utf8(bytes).map_err(|cause| malformed(&cause))?;
    match serde_json::from_str(text) {
        Ok(document) => match format_of(&document) {
            format if format == known_format => Ok(document),
            format => Err(too_new(format)),
        },
        Err(error) => Err(match serde_json::from_str(text) {
            Ok(Head { format }) if format != known_format => too_new(format),
            _ => malformed(&error),
        }),
    }
}
