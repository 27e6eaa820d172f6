//! A skill's text as HTML. This is the only HTML that templates take unescaped, and all of it passes [`push_text`].

mod lexer;
pub mod markdown;
pub mod source;

use std::fmt::{self, Write};

use aromba_catalog::text;

/// Writes foreign text as text. A character that would be invisible, or reorder its neighbours, is named instead.
fn push_text(out: &mut dyn Write, mut foreign: &str) -> fmt::Result {
    let is_unseen = |c: char| !matches!(c, ' '..='~' | '\n' | '\t') && (text::is_steering(c) || is_hidden(c));
    while let Some((at, unseen)) = foreign.char_indices().find(|(_, c)| is_unseen(*c)) {
        comrak::html::escape(out, &foreign[..at])?;
        write!(out, "<mark>U+{:04X}</mark>", u32::from(unseen))?;
        foreign = &foreign[at + unseen.len_utf8()..];
    }
    comrak::html::escape(out, foreign)
}

fn is_hidden(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

fn written(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut html = String::new();
    write(&mut html).expect("a string takes any text");
    html
}
