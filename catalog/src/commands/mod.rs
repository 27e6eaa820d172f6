//! Commands that the Warden runs outside the cage: read-only asks, and a red chore's requests.
//!
//! A command is judged twice: as declared, at lint and install, and with its real arguments at the run.

mod slot;
mod tables;

use std::fmt;
use std::str::FromStr;

pub use slot::Slot;
pub use tables::{ACTIONS, READ_ONLY, ROOT_COMMANDS};

use crate::name::placeholder;
use crate::params::Values;
use crate::{Error, Result, text};

/// A declared command. It has the quoting of a shell, and the chore fills each `{name}` with one argument.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Command {
    written: String,
    words: Vec<String>,
}

impl Command {
    pub fn program(&self) -> &str {
        &self.words[0]
    }

    /// Whether every command that `inner` stands for is one that this stands for.
    pub fn contains(&self, inner: &Self) -> bool {
        pairwise(&self.words, &inner.words, |outer, inner| outer == inner || placeholder(outer).is_some())
    }

    /// Whether `words` are this command. A placeholder that names a parameter stands for its value alone.
    fn is_spelled(&self, words: &[String], params: &Values) -> bool {
        pairwise(&self.words, words, |declared, word| match placeholder(declared) {
            Some(name) => params.get(name).is_none_or(|values| values.iter().any(|value| value == word)),
            None => declared == word,
        })
    }
}

fn pairwise(left: &[String], right: &[String], fits: impl Fn(&str, &str) -> bool) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| fits(left, right))
}

/// One of the two tables.
pub struct Table {
    /// "ask" or "request".
    pub verb: &'static str,
    pub name: &'static str,
    pub rows: &'static [Row],
}

/// A command that the Warden will run. A word such as `<unit>` is a [`Slot`].
pub struct Row {
    pub command: &'static str,
    pub about: &'static str,
}

impl Row {
    fn words(&self) -> Vec<String> {
        shlex::split(self.command).unwrap_or_default()
    }
}

impl Table {
    /// The row that a declared command falls under. A placeholder fits only where the row has a slot.
    pub fn row_for(&self, declared: &Command) -> Option<&'static Row> {
        self.find(&declared.words, |slot, word| placeholder(word).is_some() || slot.admits(word))
    }

    fn find(&self, words: &[String], fills: impl Fn(Slot, &str) -> bool) -> Option<&'static Row> {
        let program = words.first()?;
        let fits =
            |expected: &str, word: &str| Slot::named(expected).map_or(expected == word, |slot| fills(slot, word));
        self.rows.iter().find(|row| row.command.starts_with(program) && pairwise(&row.words(), words, fits))
    }

    /// The row that a command which is not in the table comes closest to.
    pub fn nearest(&self, declared: &Command) -> Option<&'static str> {
        text::nearest(&declared.written, self.rows.iter().map(|row| row.command))
    }

    /// Judges the words that a running chore sent: it must have declared them, and the table must hold them.
    pub fn judge(&self, declared: &[Command], params: &Values, words: &[String]) -> Result<&'static Row> {
        // Unquoted, `ask "df -P"` would read as the very command that was declared.
        let quoted = |word: &String| if word.contains(' ') { format!("'{word}'") } else { word.clone() };
        let (verb, spoken) = (self.verb, words.iter().map(quoted).collect::<Vec<_>>().join(" "));
        if !declared.iter().any(|command| command.is_spelled(words, params)) {
            let message = format!("this chore did not declare the {verb} `{spoken}`");
            let hint = format!(
                "list it under `{verb}s` in the header; a `{{name}}` that is a parameter stands for its value alone"
            );
            return Err(Error::new("undeclared-command", message, hint));
        }
        self.find(words, Slot::admits).ok_or_else(|| {
            let message = format!("`{spoken}` has an argument that {} does not admit", self.name);
            Error::new("bad-argument", message, "`aromba-publish asks` prints what each argument may be")
        })
    }
}

impl FromStr for Command {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        match shlex::split(written) {
            _ if written.contains(text::is_steering) => Err(format!("`{written}` has a control character")),
            // A shell would drop the rest as a comment, and the offer would show words that mean nothing.
            _ if written.contains(" #") => Err(format!("`{written}` has a comment")),
            Some(words) if !words.is_empty() => Ok(Self { written: written.into(), words }),
            _ => Err(format!("`{written}` is empty, or has a quote that is not closed")),
        }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.written)
    }
}

crate::stored_as_text!(Command);
