//! A skill's text as HTML. This is the only HTML that templates take unescaped, and all of it passes [`push_text`].

mod lexer;
pub mod markdown;
pub mod source;

use std::fmt::{self, Write};

use aromba_catalog::text;

/// Writes foreign text as text. A character that would be invisible, or reorder its neighbours, is named instead.
fn push_text(out: &mut dyn Write, foreign: &str) -> fmt::Result {
    let mut done = 0;
    for run in text::hidden_runs(foreign) {
        comrak::html::escape(out, &foreign[done..run.start])?;
        done = run.end;
        foreign[run].chars().try_for_each(|unseen| write!(out, "<mark>U+{:04X}</mark>", u32::from(unseen)))?;
    }
    comrak::html::escape(out, &foreign[done..])
}

fn written(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut html = String::new();
    write(&mut html).expect("a string takes any text");
    html
}
