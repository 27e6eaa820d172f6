//! A catalog on a web host, over any means of transfer: the publisher's own client, or the verifier's worker.

use serde::{Deserialize, Serialize};

use super::{Body, Fetched, Source};
use crate::limits::Limit;
use crate::{Digest, Error, Result, text};

#[derive(Clone, Serialize, Deserialize)]
pub struct Get {
    pub url: String,
    /// More bytes than this end the transfer with the code `too-large`.
    pub most: u64,
    pub etag: Option<String>,
    /// After a dropped connection, go on where it ended rather than begin again. For files that never change.
    pub resume: bool,
}

pub enum Piece<'a> {
    /// The file begins. Without [`Get::resume`] it may begin again, and what came before is void.
    Begin {
        size: Option<u64>,
    },
    Bytes(&'a [u8]),
}

#[derive(Serialize, Deserialize)]
pub enum Ending {
    Whole { etag: Option<String>, digest: Option<Digest> },
    Unchanged,
    Missing,
}

/// Takes the bytes of a download as they come.
pub type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

pub trait Transfer {
    fn get(&mut self, get: &Get, receive: &mut dyn FnMut(Piece) -> Result<()>) -> Result<Ending>;
}

/// Streams a file that must be there and never changes, and gives its size.
pub fn download(transfer: &mut dyn Transfer, url: &str, limit: Limit, sink: Sink) -> Result<u64> {
    let get = Get { url: url.into(), most: limit.bytes, etag: None, resume: true };
    let mut size = 0;
    let ending = transfer.get(&get, &mut |piece| match piece {
        Piece::Begin { .. } => Ok(()),
        Piece::Bytes(bytes) => {
            size += bytes.len() as u64;
            limit.check(size).and_then(|()| sink(bytes))
        }
    });
    match ending.map_err(|error| name_limit(error, limit, url))? {
        Ending::Whole { .. } => Ok(size),
        Ending::Unchanged | Ending::Missing => {
            let message = format!("the host does not serve {}", text::shown_address(url));
            Err(Error::new("download-missing", message, "check the address, or tell the skill's maintainer"))
        }
    }
}

pub struct WebSource<T> {
    pub base_url: String,
    pub transfer: T,
}

impl<T: Transfer> Source for WebSource<T> {
    fn fetch(&mut self, path: &str, limit: Limit, etag: Option<&str>) -> Result<Fetched> {
        let url = format!("{}/{path}", self.base_url.trim_end_matches('/'));
        // The index is the only file that changes, and two halves of it need not fit.
        let get = Get { url, most: limit.bytes, etag: etag.map(Into::into), resume: path != crate::index::FILE };
        let mut body = Body::default();
        let ending = self.transfer.get(&get, &mut |piece| match piece {
            Piece::Begin { size } => {
                body = Body::with_room(size.unwrap_or(0).min(limit.bytes) as usize);
                Ok(())
            }
            Piece::Bytes(bytes) => limit.check((body.len() + bytes.len()) as u64).map(|()| body.append(bytes)),
        });
        Ok(match ending.map_err(|error| name_limit(error, limit, &get.url))? {
            Ending::Whole { etag, digest } => Fetched::Body { body, etag, said_digest: digest },
            Ending::Unchanged => Fetched::Unchanged,
            Ending::Missing => Fetched::Missing,
        })
    }
}

fn name_limit(error: Error, limit: Limit, url: &str) -> Error {
    if error.code == "too-large" { limit.refusal().about(text::shown_address(url)) } else { error }
}
