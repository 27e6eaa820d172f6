//! Problems as a person, a program or GitHub reads them.

use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use aromba_catalog::check::{Problem, Severity};
use aromba_catalog::error::Exit;
use aromba_catalog::{Error, text};
use aromba_io::terminal::{self, Page};
use serde::Serialize;
use serde_json::json;

use crate::sources::{Draft, Sources};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
    /// Annotations for a pull request
    Github,
}

pub struct Report<'a> {
    skills: usize,
    pub findings: Vec<Finding<'a>>,
}

/// A problem with its place worked out. Lines and columns count from one, and columns count characters.
#[derive(Serialize)]
pub struct Finding<'a> {
    severity: Severity,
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

impl<'a> Report<'a> {
    pub fn of(sources: &'a Sources) -> Self {
        let findings =
            sources.drafts().flat_map(|draft| draft.problems.iter().map(move |one| Finding::new(draft, one)));
        Self { skills: sources.skills.len(), findings: findings.collect() }
    }

    /// Prints the problems as a command's result, and gives its exit status.
    pub fn conclude(&self, format: Format) -> Exit {
        let failure = self.failure();
        match format {
            Format::Human => self.show(&mut anstream::stdout()),
            Format::Github => self.findings.iter().for_each(|one| Page::default().line(one.annotation()).print()),
            Format::Json => {
                let mut document = json!({ "skills": self.skills, "problems": self.findings });
                failure.iter().for_each(|error| document["error"] = json!(error));
                terminal::print_json(&document);
            }
        }
        match &failure {
            _ if format == Format::Json => {}
            Some(error) => terminal::say_error(error),
            None => terminal::done("Linted", self.summary()),
        }
        if failure.is_some() { Exit::Failed } else { Exit::Done }
    }

    /// For a command that lints on its way: tells the problems, and gives an exit status if they stop it.
    pub fn gate(&self, json: bool) -> Option<Exit> {
        let failure = self.failure();
        if json {
            return failure.map(|_| self.conclude(Format::Json));
        }
        self.show(&mut anstream::stderr());
        failure.inspect(terminal::say_error).map(|_| Exit::Failed)
    }

    fn show(&self, stream: &mut impl Write) {
        for finding in &self.findings {
            let _ = writeln!(stream, "{}\n", finding.render());
        }
    }

    fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error).count()
    }

    fn failure(&self) -> Option<Error> {
        (self.errors() > 0).then(|| Error::new("lint-failed", self.summary(), "mend the errors, and run it again"))
    }

    fn summary(&self) -> String {
        let counts = [(self.errors(), "error"), (self.findings.len() - self.errors(), "warning")];
        let found = text::list(counts.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| text::count(n, noun)));
        format!("{} with {}", text::count(self.skills, "skill"), if found.is_empty() { "no problem" } else { &found })
    }
}

impl<'a> Finding<'a> {
    fn new(draft: &Draft, problem: &'a Problem) -> Self {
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

    fn render(&self) -> String {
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
    fn annotation(&self) -> String {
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
