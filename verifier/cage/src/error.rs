//! One error per step.

use std::ffi::CStr;
use std::{fmt, io};

use rustix::io::Errno;

/// The step at which a cage could not be built or watched.
#[derive(Debug)]
pub struct Error {
    /// Completes "could not …".
    pub step: String,
    pub cause: io::Error,
}

impl Error {
    pub(crate) fn new(step: impl Into<String>, cause: impl Into<io::Error>) -> Self {
        Self { step: step.into(), cause: cause.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "could not {}: {}", self.step, self.cause)
    }
}

impl std::error::Error for Error {}

/// An [`Error`] on the far side of the fork, where nothing may be allocated.
#[derive(Clone, Copy)]
pub(crate) struct Failure<'a> {
    pub step: &'static str,
    pub path: &'a CStr,
    pub errno: Errno,
}

impl From<Failure<'_>> for Error {
    fn from(failure: Failure<'_>) -> Self {
        Self::new(format!("{} {}", failure.step, failure.path.to_string_lossy()).trim_end(), failure.errno)
    }
}

pub(crate) trait Step<T>: Sized {
    fn step_on<'a>(self, step: &'static str, path: &'a CStr) -> Result<T, Failure<'a>>;

    fn step(self, step: &'static str) -> Result<T, Failure<'static>> {
        self.step_on(step, c"")
    }
}

impl<T> Step<T> for Result<T, Errno> {
    fn step_on<'a>(self, step: &'static str, path: &'a CStr) -> Result<T, Failure<'a>> {
        self.map_err(|errno| Failure { step, path, errno })
    }
}
