//! Source code, highlighted, with an anchor on every line.

use std::fmt::{self, Write};

use super::lexer::{self, Style};
use super::{push_text, written};

pub fn plain(text: &str) -> String {
    written(|html| push_text(html, text))
}

/// Each line is a `span` whose id is `PATH:NUMBER`.
pub fn numbered(path: &str, text: &str) -> String {
    let (language, id) = (path.rsplit('.').next().unwrap_or_default(), plain(path));
    written(|html| {
        html.reserve(text.len() * 3);
        let (mut number, mut is_open) = (0, false);
        for (style, token) in lexer::tokens(language, text) {
            for piece in token.split_inclusive('\n') {
                if !is_open {
                    number += 1;
                    write!(html, "<span id=\"{id}:{number}\">")?;
                }
                push_styled(html, style, piece)?;
                is_open = !piece.ends_with('\n');
                html.push_str(if is_open { "" } else { "</span>" });
            }
        }
        html.write_str(if is_open { "</span>" } else { "" })
    })
}

/// A block of code within a document.
pub(super) fn push_block(out: &mut dyn Write, language: &str, text: &str) -> fmt::Result {
    out.write_str("<pre><code>")?;
    lexer::tokens(language, text).into_iter().try_for_each(|(style, token)| push_styled(out, style, token))?;
    out.write_str("</code></pre>\n")
}

fn push_styled(out: &mut dyn Write, style: Style, text: &str) -> fmt::Result {
    let opening = match style {
        Style::Plain => return push_text(out, text),
        Style::Comment => "<i class=c>",
        Style::Text => "<i class=s>",
        Style::Variable => "<i class=v>",
        Style::Keyword => "<i class=k>",
        Style::Outside => "<i class=o>",
    };
    out.write_str(opening)?;
    push_text(out, text)?;
    out.write_str("</i>")
}
