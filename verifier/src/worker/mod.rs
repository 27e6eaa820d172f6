//! The verifier's side of `aromba-worker`, the only program here that touches the network.
//!
//! The worker is trusted with nothing: sizes and deadlines are enforced again on this side.

mod apart;
mod process;
mod progress;
mod proxy;
pub mod wire;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use aromba_catalog::limits::{self, Limit};
use aromba_catalog::trust::too_slow;
use aromba_catalog::trust::web::{self, Ending, Get, Piece, Sink, Transfer};
use aromba_catalog::{Result, text};

use process::Process;
use progress::Progress;
pub use proxy::HostProxy;
use wire::{Frame, Notice, Request};

/// The worker has this long past a deadline to name the cause itself.
const LAST_WORD: Duration = Duration::from_secs(3);

pub struct Worker {
    ca_file: Option<PathBuf>,
    process: Option<Process>,
}

impl Worker {
    /// The process starts at first use, and ends when this is dropped.
    pub fn new(ca_file: Option<&Path>) -> Self {
        Self { ca_file: ca_file.map(Into::into), process: None }
    }

    /// Streams a file to `sink`, and gives its size.
    pub fn download(&mut self, url: &str, limit: Limit, sink: Sink) -> Result<u64> {
        web::download(self, url, limit, sink)
    }

    /// Posts once. Any answer but a 2xx is an error, which names the host and not the path.
    pub fn post(&mut self, url: &str, headers: &[(&str, &str)], body: impl Into<String>) -> Result<()> {
        let headers = headers.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let request = Request::Post { url: url.into(), headers, body: body.into() };
        self.exchange(&request, "the notification", &mut |_| Err(process::broken("it answered a post with a file")))?;
        Ok(())
    }

    fn exchange(
        &mut self,
        request: &Request,
        shown: &str,
        receive: &mut dyn FnMut(Piece) -> Result<()>,
    ) -> Result<Ending> {
        // An early return drops the process, which may be in the middle of an answer.
        let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
        let _apart = process.keep_apart();
        let started = Instant::now();
        let deadline = |received| started + limits::transfer_time(received) + LAST_WORD;
        process.send(request, deadline(0))?;
        let (mut position, mut furthest) = (0, 0);
        loop {
            match process.receive(deadline(furthest))?.ok_or_else(|| too_slow(shown))? {
                Frame::Notice(Notice::Begin { size }) => {
                    position = 0;
                    receive(Piece::Begin { size })?;
                }
                Frame::Bytes(bytes) => {
                    position += bytes.len() as u64;
                    furthest = position.max(furthest);
                    receive(Piece::Bytes(bytes))?;
                }
                Frame::Notice(Notice::End(ending)) => {
                    self.process = Some(process);
                    return ending;
                }
                Frame::Notice(Notice::Refused(_)) => return Err(process::broken("it spoke out of turn")),
            }
        }
    }

    fn start(&self) -> Result<Process> {
        let arguments = [OsStr::new(wire::FETCH)].into_iter().chain(self.ca_file.as_deref().map(Path::as_os_str));
        Process::start(arguments, Stdio::piped())
    }
}

impl Transfer for Worker {
    fn get(&mut self, get: &Get, receive: &mut dyn FnMut(Piece) -> Result<()>) -> Result<Ending> {
        let shown = text::shown_address(&get.url);
        let mut progress = Progress::new(&shown);
        self.exchange(&Request::Get(get.clone()), &shown, &mut |piece| {
            progress.note(&piece);
            receive(piece)
        })
    }
}
