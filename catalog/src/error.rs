//! The one error type: what happened, what to do, and a code for programs.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The exit status of either program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    #[default]
    Failed = 1,
    Usage = 2,
    /// Nothing changed, for want of a yes, the PIN or an approval.
    NeedsConsent = 3,
    /// The run ended well, but with an alert.
    Alerted = 4,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub code: Cow<'static, str>,
    pub message: String,
    pub hint: String,
    #[serde(skip)]
    pub exit: Exit,
}

impl Error {
    pub fn new(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), hint: hint.into(), exit: Exit::Failed }
    }

    pub fn needs_consent(self) -> Self {
        Self { exit: Exit::NeedsConsent, ..self }
    }

    pub fn usage(self) -> Self {
        Self { exit: Exit::Usage, ..self }
    }

    /// Puts what the error is about in front of its message.
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
