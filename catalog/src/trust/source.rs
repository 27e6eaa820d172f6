//! Where a catalog's bytes come from. A source is trusted with nothing.

use super::Body;
use crate::limits::{self, Limit};
use crate::{Digest, Error, Result, text};

pub enum Fetched {
    Body {
        body: Body,
        etag: Option<String>,
        /// Its SHA-256 by the source's word, which is good enough to ask for a file that is named after it.
        said_digest: Option<Digest>,
    },
    /// The file still has the ETag that was given.
    Unchanged,
    /// No such file; from a web host, 404 or 403.
    Missing,
}

pub trait Source {
    /// Reads the file at a path relative to the catalog, and stops with the limit's refusal if it is larger.
    fn fetch(&mut self, path: &str, limit: Limit, etag: Option<&str>) -> Result<Fetched>;
}

impl dyn Source + '_ {
    /// [`Source::fetch`], for a file of which none is ever HTML.
    pub(super) fn fetch_data(&mut self, path: &str, limit: Limit, etag: Option<&str>) -> Result<Fetched> {
        let is_plain = |part: &str| {
            !matches!(part, "" | "." | "..") && part.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))
        };
        if !path.split('/').all(is_plain) {
            let message = format!("the catalog names `{path}`, which is not a plain path inside it");
            return Err(Error::new("bad-catalog-path", message, "tell the catalog's maintainer"));
        }
        match self.fetch(path, limit, etag)? {
            Fetched::Body { body, .. } if is_markup(&body) => Err(html_page(path)),
            fetched => Ok(fetched),
        }
    }

    pub fn optional(&mut self, path: &str, limit: Limit) -> Result<Option<Body>> {
        Ok(match self.fetch_data(path, limit, None)? {
            Fetched::Body { body, .. } => Some(body),
            Fetched::Unchanged | Fetched::Missing => None,
        })
    }

    pub fn required(&mut self, path: &str, limit: Limit) -> Result<Body> {
        self.optional(path, limit)?.ok_or_else(|| missing(path))
    }
}

fn is_markup(bytes: &[u8]) -> bool {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start().starts_with(b"<")
}

pub(super) fn missing(path: &str) -> Error {
    Error::new("catalog-file-missing", format!("the catalog has no {path}"), "check the catalog's address")
}

pub fn html_page(path: &str) -> Error {
    let hint = "check the address; a login page or a catch-all rule may stand in the way";
    Error::new("html-page", format!("the host answered {path} with an HTML page"), hint)
}

/// A download that missed [`limits::transfer_time`].
pub fn too_slow(address: &str) -> Error {
    let (grace, rate) = (limits::TRANSFER_GRACE.as_secs(), text::size(limits::SLOWEST_TRANSFER));
    let message = format!("{address} is slower than the limit: {grace} s to begin, then {rate} a second");
    Error::new("too-slow", message, "check the network, and try again later")
}
