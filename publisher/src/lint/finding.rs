//! One problem, as a compiler would show it.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use aromba_catalog::check::{Problem, Severity};
use aromba_catalog::text;
use serde::Serialize;

use crate::sources::Draft;

/// A problem with its place worked out. Lines and columns count from one, and columns count characters.
#[derive(Serialize)]
pub struct Finding<'a> {
    pub severity: Severity,
    rule: &'a str,
    file: String,
    line: Option<usize>,
    column: Option<usize>,
    message: &'a str,
    fix: &'a str,
    /// The lines to quote, safe for a terminal, and what to underline in them.
    #[serde(skip)]
    excerpt: Option<(String, Range<usize>)>,
}

impl<'a> Finding<'a> {
    pub fn new(draft: &Draft, problem: &'a Problem) -> Self {
        let Problem { severity, rule, file, span, message, fix } = problem;
        let parts = span.as_ref().and_then(|span| split_lines(draft.files.get(file)?, span));
        let excerpt = parts.map(|parts| {
            let [before, marked, after] = parts.map(text::printable);
            (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len())
        });
        let path = draft.folder.join(file);
        let file = path.strip_prefix(".").unwrap_or(&path).display().to_string();
        let (line, column) = (problem.line(&draft.files), parts.map(|[before, ..]| before.chars().count() + 1));
        Self { severity: *severity, rule, file, line, column, message, fix, excerpt }
    }

    pub fn render(&self) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let group = Group::with_title(level.primary_title(text::one_line(self.message)).id(self.rule));
        let file = text::one_line(&self.file);
        let group = match (&self.excerpt, self.line) {
            (Some((lines, marked)), Some(line)) => {
                let snippet = Snippet::source(lines).line_start(line).path(file);
                group.element(snippet.annotation(AnnotationKind::Primary.span(marked.clone())))
            }
            _ => group.element(Origin::path(file)),
        };
        Renderer::styled().render(&[group.element(Level::HELP.message(text::one_line(self.fix)))])
    }

    /// One of GitHub's workflow commands.
    pub fn annotation(&self) -> String {
        let data = |words: &str| text::one_line(words).replace('%', "%25");
        let file = data(&self.file).replace(':', "%3A").replace(',', "%2C");
        let place = self.line.zip(self.column).map(|(line, column)| format!(",line={line},col={column}"));
        let level = if self.severity == Severity::Error { "error" } else { "warning" };
        let (place, message, fix) = (place.unwrap_or_default(), data(self.message), data(self.fix));
        format!("::{level} file={file}{place},title={}::{message}%0Ahelp: {fix}", self.rule)
    }
}

/// The whole lines that a span touches, as the text before it, in it and after it.
fn split_lines<'t>(bytes: &'t [u8], span: &Range<usize>) -> Option<[&'t str; 3]> {
    let before = bytes.get(..span.start)?.rsplit(|byte| *byte == b'\n').next()?;
    let after = bytes.get(span.end..)?.split(|byte| *byte == b'\n').next()?;
    Some([str::from_utf8(before).ok()?, str::from_utf8(bytes.get(span.clone())?).ok()?, str::from_utf8(after).ok()?])
}
