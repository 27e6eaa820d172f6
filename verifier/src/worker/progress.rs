//! A progress bar, for downloads that keep a person waiting.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use aromba_catalog::text;
use aromba_catalog::trust::web::Piece;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(500);

pub struct Progress<'a> {
    address: &'a str,
    /// When to show the bar. Never, if there is no terminal.
    due: Option<Instant>,
    size: Option<u64>,
    position: u64,
    bar: Option<ProgressBar>,
}

impl<'a> Progress<'a> {
    pub fn new(address: &'a str) -> Self {
        let due = io::stderr().is_terminal().then(|| Instant::now() + PATIENCE);
        Self { address, due, size: None, position: 0, bar: None }
    }

    pub fn note(&mut self, piece: &Piece) {
        match piece {
            Piece::Begin { size } => (self.size, self.position) = (*size, 0),
            Piece::Bytes(bytes) => self.position += bytes.len() as u64,
        }
        if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            self.bar = Some(self.new_bar());
        }
        if let Some(bar) = &self.bar {
            bar.set_position(self.position);
        }
    }

    fn new_bar(&self) -> ProgressBar {
        let (bar, template) = match self.size {
            Some(size) => (ProgressBar::new(size), "{msg:24!} [{wide_bar}] {bytes}/{total_bytes}, {eta} left"),
            None => (ProgressBar::no_length(), "{msg:24!} {bytes}, {bytes_per_sec}"),
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ");
        let name = text::one_line(self.address.rsplit('/').next().unwrap_or_default()).into_owned();
        bar.with_style(style).with_message(name).with_finish(ProgressFinish::AndClear)
    }
}
