//! What things may be called.

use crate::limits::NAME_CHARS;

/// The skill that every server has, and that cannot be disabled or removed.
pub const SYSTEM: &str = "system";

/// Folders of a published catalog or of `skills/`, which a skill of that name would collide with.
pub const RESERVED: &[&str] = &["assets", "community", "history", "pkg", "root", "sigs", "trust"];

pub const RULE: &str = "use a-z, 0-9 and single inner hyphens, at most 64 characters";

/// A skill's or a chore's name.
pub fn is_name(text: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
    text.len() <= NAME_CHARS && text.split('-').all(is_word)
}

/// A tool's or a secret's name, which may also have underscores.
pub fn is_tool_name(text: &str) -> bool {
    is_name(&text.replace('_', "-").to_ascii_lowercase())
}

/// The name of a parameter or a tool's argument, which becomes part of a variable's name.
pub fn is_identifier(text: &str) -> bool {
    text.len() <= NAME_CHARS
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

/// The name of a runbook page or a library, without its ending.
pub fn is_file_stem(text: &str) -> bool {
    text.len() <= NAME_CHARS
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))
}

/// The name of a program that is looked up on the path.
pub fn is_program(text: &str) -> bool {
    is_file_stem(&text.replace('+', "_"))
}

/// The name in a whole word `{name}`.
pub fn placeholder(word: &str) -> Option<&str> {
    word.strip_prefix('{')?.strip_suffix('}').filter(|name| is_identifier(name))
}
