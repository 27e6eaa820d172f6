//! Data goes to stdout and talk to stderr. All text passes through here, so no control character is printed raw.

use std::fmt::{Display, Write as _};
use std::io::{self, BufRead, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

use anstyle::AnsiColor;
pub use anstyle::Style;
use aromba_catalog::chore::Color;
use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result, text};
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex};
use serde::Serialize;

use crate::PathContext;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const CYAN: Style = AnsiColor::Cyan.on_default().bold();

/// The styled cells of one line of a table.
pub type Row = Vec<(Style, String)>;

/// A chore's color, written in that color.
pub fn color_cell(color: Color) -> (Style, String) {
    let style = match color {
        Color::Green => GREEN,
        Color::Yellow => YELLOW,
        Color::Red => RED,
    };
    (style, color.to_string())
}

/// Text for a terminal. What is put in stays text, whoever wrote it.
#[derive(Default)]
pub struct Page(String);

impl Page {
    /// Adds to the current line. A line break in `text` is spelled out.
    pub fn put(&mut self, style: Style, text: impl Display) -> &mut Self {
        let _ = write!(self.0, "{style}{}{style:#}", text::one_line(&text.to_string()));
        self
    }

    /// Adds `text`, and ends the line.
    pub fn line(&mut self, text: impl Display) -> &mut Self {
        self.put(PLAIN, text).end()
    }

    pub fn end(&mut self) -> &mut Self {
        self.0.push('\n');
        self
    }

    /// Adds text of several lines, each indented.
    pub fn block(&mut self, indent: usize, text: &str) -> &mut Self {
        for line in text::printable(&text::tidy(text)).lines() {
            let _ = writeln!(self.0, "{:indent$}{line}", "");
        }
        self
    }

    /// Adds rows of styled cells, in columns as wide as their widest cell.
    pub fn table(&mut self, indent: usize, rows: &[Row]) -> &mut Self {
        let width = |cell: &str| text::one_line(cell).chars().count();
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let widest =
            |column| rows.iter().filter_map(|row| row.get(column)).map(|(_, cell): &(_, String)| width(cell)).max();
        let widths: Vec<usize> = (0..columns).filter_map(widest).collect();
        for row in rows {
            let mut gap = indent;
            for ((style, cell), column) in row.iter().zip(&widths) {
                if !cell.is_empty() {
                    self.0.extend(std::iter::repeat_n(' ', std::mem::take(&mut gap)));
                    self.put(*style, cell);
                }
                gap += column - width(cell) + if *column == 0 { 0 } else { 2 };
            }
            self.end();
        }
        self
    }

    pub fn print(&self) {
        deliver(anstream::stdout(), &self.0);
    }

    pub fn say(&self) {
        let _ = anstream::stderr().write_all(self.0.as_bytes());
    }
}

/// Tells the person one line.
pub fn say(line: impl Display) {
    Page::default().line(line).say();
}

/// Tells the person that something was done: "Installed nginx 1.0.0".
pub fn done(verb: &str, rest: impl Display) {
    Page::default().put(GREEN, verb).put(PLAIN, " ").line(rest).say();
}

pub fn warn(line: impl Display) {
    Page::default().put(YELLOW, "warning").put(PLAIN, ": ").line(line).say();
}

pub fn hint(line: impl Display) {
    Page::default().put(CYAN, "hint").put(PLAIN, ": ").line(line).say();
}

pub fn say_error(error: &Error) {
    Page::default().put(RED, "error").put(PLAIN, ": ").line(&error.message).say();
    hint(&error.hint);
}

/// Prints one JSON document on a line.
pub fn print_json(value: &impl Serialize) {
    let json = serde_json::to_string(value).expect("our types have string keys");
    let mut line = String::with_capacity(json.len() + 1);
    // JSON itself escapes only the first 32 control characters.
    for c in json.chars() {
        if text::is_steering(c) { line += &format!("\\u{:04x}", c as u32) } else { line.push(c) }
    }
    line.push('\n');
    deliver(io::stdout(), &line);
}

/// Why data did not reach stdout, as when that is a file on a full disk.
static UNDELIVERED: OnceLock<Error> = OnceLock::new();

fn deliver(mut stdout: impl Write, data: &str) {
    let written = stdout.write_all(data.as_bytes()).and_then(|()| stdout.flush());
    // A reader that has gone, as after `| head`, is no fault of the command.
    let is_reader_gone = written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
    if !is_reader_gone && let Err(error) = written.at("write to", "standard output") {
        let _ = UNDELIVERED.set(error);
    }
}

/// Whether there is a person to ask.
pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks y/N. With nobody there, the answer is no.
pub fn confirm(question: impl Display) -> bool {
    if !is_attended() {
        return false;
    }
    Page::default().put(BOLD, question).put(PLAIN, " [y/N] ").say();
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok() && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

/// Asks for a line that is not shown. The echo is off before the prompt appears, so not even a paste can show.
pub fn ask_unseen(prompt: impl Display) -> Result<String> {
    const INTERRUPT: u8 = 3;
    let stdin = io::stdin();
    let usual = termios::tcgetattr(&stdin).at("ask at", "the terminal")?;
    let mut unseen = usual.clone();
    // Ctrl-C ends the line instead of the process, which would leave the echo off.
    unseen.local_modes -= LocalModes::ECHO | LocalModes::ISIG;
    unseen.special_codes[SpecialCodeIndex::VEOL] = INTERRUPT;
    termios::tcsetattr(&stdin, OptionalActions::Now, &unseen).at("ask at", "the terminal")?;
    Page::default().put(BOLD, prompt).say();
    let line = stdin.lock().fill_buf().map(<[u8]>::to_vec);
    termios::tcsetattr(&stdin, OptionalActions::Now, &usual).at("ask at", "the terminal")?;
    say("");
    let line = line.at("ask at", "the terminal")?;
    stdin.lock().consume(line.len());
    if line.ends_with(&[INTERRUPT]) {
        return Err(Error::new("interrupted", "interrupted", "run it again when you are ready").needs_consent());
    }
    Ok(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).into())
}

/// Ends a program: reports its error, if any, and gives its exit status.
pub fn finish(result: Result<Exit>, json: bool) -> ExitCode {
    let exit = result.unwrap_or_else(|error| {
        if json {
            print_json(&serde_json::json!({ "error": error }))
        } else {
            say_error(&error)
        }
        error.exit
    });
    UNDELIVERED.get().into_iter().for_each(say_error);
    let is_lost = exit == Exit::Done && UNDELIVERED.get().is_some();
    ExitCode::from(if is_lost { Exit::Failed } else { exit } as u8)
}
