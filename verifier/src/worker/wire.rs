//! What passes between the verifier and the worker. Requests are lines of JSON. Answers are frames: a kind, a length, the bytes.

use std::io::{self, Write};

use aromba_catalog::Result;
use aromba_catalog::trust::web::{Ending, Get};
use serde::{Deserialize, Serialize};

/// `aromba-worker fetch [CA_FILE]` serves requests from its input.
pub const FETCH: &str = "fetch";
/// `aromba-worker proxy HOST…` serves the listening socket that is its input.
pub const PROXY: &str = "proxy";

pub const HEAD: usize = 5;
/// The largest frame. The verifier works on one while it is in the processor's cache, and the worker sends the next.
const LARGEST: usize = 256 << 10;
/// How far the worker may be ahead. Linux grants less unless `net.core.wmem_max` is raised.
pub const BUFFERED: usize = 1 << 20;

const NOTICE: u8 = b'N';
const BYTES: u8 = b'B';

#[derive(Serialize, Deserialize)]
pub enum Request {
    Get(Get),
    Post { url: String, headers: Vec<(String, String)>, body: String },
}

#[derive(Serialize, Deserialize)]
pub enum Notice {
    Begin {
        size: Option<u64>,
    },
    End(Result<Ending>),
    /// The proxy refused this `host:port`.
    Refused(String),
}

pub enum Frame<'a> {
    Notice(Notice),
    Bytes(&'a [u8]),
}

impl<'a> Frame<'a> {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let head = |kind, body: &[u8]| [&[kind][..], &(body.len() as u32).to_le_bytes()].concat();
        match self {
            Self::Notice(notice) => {
                let json = serde_json::to_vec(notice)?;
                out.write_all(&[head(NOTICE, &json), json].concat())
            }
            Self::Bytes(bytes) => bytes.chunks(LARGEST).try_for_each(|part| {
                out.write_all(&head(BYTES, part))?;
                out.write_all(part)
            }),
        }
    }

    /// The length of the body that follows this head, unless it is too long.
    pub fn length([_, length @ ..]: [u8; HEAD]) -> Option<usize> {
        Some(u32::from_le_bytes(length) as usize).filter(|length| *length <= LARGEST)
    }

    pub fn parse([kind, ..]: [u8; HEAD], body: &'a [u8]) -> Option<Self> {
        match kind {
            NOTICE => serde_json::from_slice(body).ok().map(Self::Notice),
            BYTES => Some(Self::Bytes(body)),
            _ => None,
        }
    }
}
