//! A finding about a skill's files, with all that is needed to show it as a compiler would.

use std::ops::Range;

use serde::Serialize;

use crate::Error;
use crate::package::Files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub severity: Severity,
    /// The rule's id, which is also the code of the refusal at install.
    pub rule: Box<str>,
    /// Relative to the skill's folder.
    pub file: String,
    /// Bytes of that file. `None` means the file as a whole.
    pub span: Option<Range<usize>>,
    pub message: String,
    pub fix: String,
}

impl Problem {
    pub fn error(rule: &str, file: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        let (message, fix) = (message.into(), fix.into());
        Self { severity: Severity::Error, rule: rule.into(), file: file.into(), span: None, message, fix }
    }

    pub fn warning(rule: &str, file: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(rule, file, message, fix) }
    }

    pub fn from_error(file: &str, error: Error) -> Self {
        Self::error(&error.code, file, error.message, error.hint)
    }

    pub fn at(self, span: impl Into<Option<Range<usize>>>) -> Self {
        Self { span: span.into(), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Counted from one.
    pub fn line(&self, files: &Files) -> Option<usize> {
        let before = files.get(&self.file)?.get(..self.span.as_ref()?.start)?;
        Some(before.iter().filter(|byte| **byte == b'\n').count() + 1)
    }

    /// The problem as a refusal to install.
    pub fn into_error(self, files: &Files) -> Error {
        let line = self.line(files).map(|line| format!(":{line}")).unwrap_or_default();
        let message = format!("{}{line}: {}", self.file, self.message);
        let hint = format!("tell the skill's author: {}", self.fix);
        Error { code: self.rule.into_string().into(), ..Error::new("", message, hint) }
    }
}
