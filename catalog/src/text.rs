//! Small helpers for text that people read.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use crate::limits::{KIB, MIB};

/// Text as an editor may have saved it, without its byte-order mark and with plain line ends.
pub fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// Whether a character could steer a terminal, or reorder the text around it.
pub fn is_steering(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The stretches that a shell or a model reads and a person does not see, or that reorder their neighbours.
pub fn hidden_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    // With no early exit, the compiler checks many bytes at a time.
    if text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return runs;
    }
    let mut previous = '\n';
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        if is_hidden(previous, c, text[end..].chars().next()) {
            match runs.last_mut() {
                Some(run) if run.end == at => run.end = end,
                _ => runs.push(at..end),
            }
        }
        previous = c;
    }
    runs
}

fn is_hidden(previous: char, c: char, next: Option<char>) -> bool {
    let is_selector = |c| matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    let is_joiner = |c| matches!(c, '\u{200c}' | '\u{200d}');
    match c {
        '\n' | '\t' => false,
        '\r' => next != Some('\n'),
        // Emoji and several scripts need one of these at a time, but Latin text needs none.
        _ if is_joiner(c) => previous.is_ascii() || is_joiner(previous),
        _ if is_selector(c) => previous.is_ascii_alphabetic() || is_selector(previous),
        '\u{ad}' | '\u{180e}' | '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{3164}' | '\u{feff}' => true,
        '\u{e0000}'..='\u{e007f}' => true,
        _ => is_steering(c),
    }
}

/// Foreign text for one line of a terminal: steering characters, line ends too, are spelled out.
pub fn one_line(text: &str) -> Cow<'_, str> {
    spell_out(text, is_steering)
}

/// Foreign text for a terminal, with its lines and tabs kept.
pub fn printable(text: &str) -> Cow<'_, str> {
    spell_out(text, |c| is_steering(c) && c != '\n' && c != '\t')
}

fn spell_out(text: &str, needs_it: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_it) {
        return text.into();
    }
    let mut spelled = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_it(c) { spelled.extend(c.escape_default()) } else { spelled.push(c) }
    }
    spelled.into()
}

/// `1536` is "1.5 KiB".
pub fn size(bytes: u64) -> String {
    let units = [(1024 * MIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")];
    match units.into_iter().find(|(unit, _)| bytes >= *unit) {
        Some((unit, name)) => format!("{} {name}", (bytes as f64 / unit as f64 * 10.0).round() / 10.0),
        None => count(bytes as usize, "byte"),
    }
}

/// A weight, without the noise that adding fractions leaves.
pub fn megabytes(mb: f64) -> String {
    format!("{} MB", (mb * 1000.0).round() / 1000.0 + 0.0)
}

/// "1 chore", "2 chores".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The known word that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = known.into_iter().map(|candidate| (strsim::jaro_winkler(word, candidate), candidate));
    scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// The hint for a word that is not known, if it is near one that is.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, known).map(|near| format!("did you mean `{near}`?"))
}

/// Whether `text` is an http or https address with a host, and nothing that a shell or header would split.
pub fn is_web_address(text: &str) -> bool {
    let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"));
    rest.is_some_and(is_address)
}

/// An address for a message: without its user, password and query, where credentials may stand.
pub fn shown_address(address: &str) -> String {
    let Some((scheme, rest)) = address.split_once("://") else { return address.into() };
    // A password may hold a `/` or `?` that was not escaped. Otherwise an `@` after the host belongs to the path.
    let host = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let has_user = host.contains('@') || host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let rest = if has_user { rest.rsplit('@').next().unwrap_or_default() } else { rest };
    format!("{scheme}://{}", rest.split(['?', '#']).next().unwrap_or_default())
}

/// Whether `rest` can follow the `://` of an address.
pub(crate) fn is_address(rest: &str) -> bool {
    rest.starts_with(|c: char| c.is_alphanumeric() || c == '[')
        && !rest.contains(|c: char| c.is_whitespace() || is_steering(c))
}
