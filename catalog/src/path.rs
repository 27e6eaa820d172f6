//! Absolute paths with `*`, compared component by component.

use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::str::FromStr;

use crate::text::is_steering;

/// A declared path. A `*` stays within one component, and skips names with a leading dot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PathPattern(String);

impl PathPattern {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether `inner` is this path or lies below it. `inner` may be a pattern: then all that it can match does.
    pub fn contains(&self, inner: impl AsRef<Path>) -> bool {
        contains(&self.0, inner.as_ref())
    }
}

impl AsRef<Path> for PathPattern {
    fn as_ref(&self) -> &Path {
        Path::new(&self.0)
    }
}

pub fn components(path: &Path) -> impl Iterator<Item = &[u8]> {
    path.as_os_str().as_bytes().split(|byte| *byte == b'/').filter(|part| !part.is_empty())
}

/// [`PathPattern::contains`], for a pattern that is still text.
pub fn contains(pattern: &str, inner: &Path) -> bool {
    let mut names = components(inner);
    inner.is_absolute()
        && components(Path::new(pattern)).all(|part| names.next().is_some_and(|name| name_matches(part, name)))
        && names.all(|name| name != b"..")
}

/// Whether one component of a pattern matches a file's name.
pub fn name_matches(part: &[u8], name: &[u8]) -> bool {
    let mut pieces = part.split(|byte| *byte == b'*');
    let first = pieces.next().unwrap_or_default();
    let Some(last) = pieces.next_back() else { return part == name };
    if name == b"." || name == b".." || (first.is_empty() && name.starts_with(b".")) {
        return false;
    }
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let after_pieces = |middle| {
        pieces.filter(|piece| !piece.is_empty()).try_fold(middle, |rest: &[u8], piece| {
            rest.windows(piece.len()).position(|window| window == piece).map(|at| &rest[at + piece.len()..])
        })
    };
    middle.and_then(after_pieces).is_some()
}

impl FromStr for PathPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Vec<&str> = text.split('/').filter(|part| !part.is_empty()).collect();
        let fault = if !text.starts_with('/') {
            "is not an absolute path"
        } else if parts.iter().any(|part| matches!(*part, "." | "..")) {
            "has a `.` or `..` component"
        } else if text.contains("**") {
            "has `**`, but a path already covers all that is below it"
        } else if text.contains(is_steering) {
            "has a control character"
        } else {
            return Ok(Self(format!("/{}", parts.join("/"))));
        };
        Err(format!("`{text}` {fault}"))
    }
}

impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

crate::stored_as_text!(PathPattern);
