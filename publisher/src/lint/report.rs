//! Problems as a person, a program or GitHub reads them.

use std::fs::File;
use std::io::Write;

use aromba_catalog::check::Severity;
use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result, text};
use aromba_io::PathContext;
use aromba_io::terminal::{self, BOLD, Page};
use serde_json::json;

use super::against::Difference;
use super::finding::Finding;
use crate::sources::Sources;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
    /// Annotations for a pull request
    Github,
}

pub struct Report<'a> {
    pub(super) skills: usize,
    pub(super) findings: Vec<Finding<'a>>,
    /// There if the skills were compared with a published catalog.
    pub(super) differences: Option<Vec<Difference>>,
}

impl<'a> Report<'a> {
    pub fn of(sources: &'a Sources) -> Self {
        let findings =
            sources.drafts().flat_map(|draft| draft.problems.iter().map(move |one| Finding::new(draft, one)));
        Self { skills: sources.skills.len(), findings: findings.collect(), differences: None }
    }

    /// Prints the problems as a command's result, and gives its exit status.
    pub fn conclude(&self, format: Format) -> Exit {
        let failure = self.failure();
        match format {
            Format::Human => {
                self.show(&mut anstream::stdout());
                for one in self.differences.iter().flatten() {
                    Page::default().put(BOLD, one.heading()).end().block(2, &one.lines()).print();
                }
            }
            Format::Github => self.findings.iter().for_each(|one| Page::default().line(one.annotation()).print()),
            Format::Json => {
                let mut document = json!({ "skills": self.skills, "problems": self.problems() });
                self.differences.iter().for_each(|found| document["differences"] = json!(found));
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

    /// Tells a pull request's reviewers what it changes, on the page of the GitHub job.
    pub fn add_to_job_summary(&self) -> Result<()> {
        let path = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty());
        let (Some(path), Some(differences)) = (path, &self.differences) else { return Ok(()) };
        let mut summary = String::from("## What changes for servers\n\n");
        for one in differences {
            summary += &format!("### {}\n\n```diff\n{}```\n\n", one.heading(), one.lines());
        }
        if differences.is_empty() {
            summary += "Nothing: every skill is as it was published.\n";
        }
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(summary.as_bytes())).at("write", path)
    }

    pub fn problems(&self) -> serde_json::Value {
        json!(self.findings)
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
