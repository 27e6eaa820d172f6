//! What a test's web host sends, and how.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use aromba_catalog::Digest;

use super::Request;

pub struct Answer {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub pace: Pace,
}

#[derive(Clone, Copy)]
pub enum Pace {
    Whole,
    /// The connection closes after this many bytes of the body.
    DropAfter(usize),
    /// So many bytes at a time, with this pause after each.
    Drip(usize, Duration),
    /// No length, and zeros until the client hangs up.
    Endless,
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into(), pace: Pace::Whole }
    }

    pub fn redirect(location: &str) -> Self {
        Self::new(302, "").header("Location", location)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn pace(self, pace: Pace) -> Self {
        Self { pace, ..self }
    }

    pub(super) fn usual(folder: &Path, request: &Request) -> Self {
        if request.method != "GET" {
            return Self::new(200, "");
        }
        let file = fs::read(folder.join(request.path.trim_start_matches('/'))).ok();
        let Some(file) = file.filter(|_| !request.path.contains("..")) else { return Self::new(404, "") };
        let etag = format!("\"{}\"", Digest::of(&file));
        let start = request.header("range").and_then(|range| range.strip_prefix("bytes=")?.strip_suffix('-'));
        let answer = match start.map(|start| start.parse::<usize>().unwrap()) {
            _ if request.header("if-none-match") == Some(&etag) => Self::new(304, ""),
            Some(start) if start >= file.len() => Self::new(416, ""),
            Some(start) => Self::new(206, &file[start..])
                .header("Content-Range", &format!("bytes {start}-{}/{}", file.len() - 1, file.len())),
            None => Self::new(200, file),
        };
        answer.header("ETag", &etag)
    }

    /// Gives whether the connection may carry another request.
    pub(super) fn send(&self, stream: &mut impl Write) -> io::Result<bool> {
        let mut head = format!("HTTP/1.1 {} Scripted\r\n", self.status);
        head.extend(self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        if !matches!(self.pace, Pace::Endless) {
            head += &format!("Content-Length: {}\r\n", self.body.len());
        }
        stream.write_all(format!("{head}\r\n").as_bytes())?;
        match self.pace {
            Pace::Whole => stream.write_all(&self.body)?,
            Pace::DropAfter(count) => stream.write_all(&self.body[..count.min(self.body.len())])?,
            Pace::Drip(count, pause) => {
                for part in self.body.chunks(count) {
                    stream.write_all(part)?;
                    thread::sleep(pause);
                }
            }
            Pace::Endless => loop {
                stream.write_all(&[0; 1 << 16])?;
            },
        }
        stream.flush()?;
        Ok(!matches!(self.pace, Pace::DropAfter(_)))
    }
}
