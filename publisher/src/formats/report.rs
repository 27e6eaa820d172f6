//! The outcome of an import or an export, skill by skill.

use std::path::{Path, PathBuf};

use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result, text};
use aromba_io::terminal::{self, DIM, GREEN, PLAIN, Page, RED};
use serde_json::{Value, json};

use super::notes::Notes;

pub struct Report {
    /// "Imported" or "Exported".
    verb: &'static str,
    page: Page,
    converted: Vec<Value>,
    refused: Vec<Value>,
    passed_over: Vec<Value>,
}

impl Report {
    pub fn new(verb: &'static str) -> Self {
        Self { verb, page: Page::default(), converted: Vec::new(), refused: Vec::new(), passed_over: Vec::new() }
    }

    /// `outcome` has the skill's name, and where it was written.
    pub fn add(&mut self, from: &Path, outcome: Result<(String, PathBuf)>, notes: Notes) {
        let from = from.to_string_lossy();
        match outcome {
            Ok((name, to)) => {
                self.page.put(GREEN, self.verb).line(format_args!(" {from} as {}", to.display()));
                notes.describe(&mut self.page);
                let mut entry = json!(notes);
                (entry["name"], entry["from"], entry["to"]) = (json!(name), json!(from), json!(to.to_string_lossy()));
                self.converted.push(entry);
            }
            Err(error) => {
                self.page.put(RED, "Refused").line(format_args!(" {from}: {error}"));
                self.page.put(PLAIN, "  ").put(DIM, "hint").put(PLAIN, ": ").line(&error.hint);
                self.refused.push(json!({ "from": from, "error": error }));
            }
        }
    }

    pub fn pass_over(&mut self, path: &Path, reason: &str) {
        self.page.put(DIM, "Passed over").line(format_args!(" {}: {reason}", path.display()));
        self.passed_over.push(json!({ "from": path.to_string_lossy(), "reason": reason }));
    }

    pub fn conclude(self, json: bool) -> Exit {
        let (converted, refused, done) = (self.converted.len(), self.refused.len(), self.verb.to_lowercase());
        let summary = format!("{}: {converted} {done}, {refused} refused", text::count(converted + refused, "skill"));
        let failure = (refused > 0).then(|| Error::new("some-refused", &summary, "mend those, and run it again"));
        if json {
            let mut document = json!({
                "found": converted + refused, done: self.converted, "refused": self.refused, "passed_over": self.passed_over,
            });
            failure.iter().for_each(|error| document["error"] = json!(error));
            terminal::print_json(&document);
        } else {
            self.page.print();
            failure.as_ref().map_or_else(|| terminal::done("Found", summary), terminal::say_error);
        }
        if failure.is_some() { Exit::Failed } else { Exit::Done }
    }
}
