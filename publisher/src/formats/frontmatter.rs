//! The YAML between two `---` lines at the top of a Markdown file.

use aromba_catalog::{Result, limits, text};
use serde_json::{Map, Value};

use super::notes::Notes;

/// Each key is taken out as it is used, so that the rest can be listed as left out.
pub struct Frontmatter<'a> {
    block: &'a str,
    pub keys: Map<String, Value>,
}

impl<'a> Frontmatter<'a> {
    /// Splits a page into its frontmatter, which may be absent or malformed, and its body.
    pub fn split(page: &'a str, notes: &mut Notes) -> Result<(Self, &'a str)> {
        let Some((block, body)) = fenced(page.trim_start()) else {
            return Ok((Self { block: "", keys: Map::new() }, page));
        };
        limits::FRONTMATTER.check(block.len() as u64)?;
        let keys = serde_saphyr::from_str(block).unwrap_or_else(|_| read_key_by_key(block, notes));
        // With no key at all, the first `---` was a rule across the page.
        let body = if keys.is_empty() && !block.trim().is_empty() { page } else { body };
        Ok((Self { block, keys }, body))
    }

    /// Takes the value at a path such as `metadata.version`.
    pub fn take(&mut self, path: &str) -> Option<Value> {
        take_from(&mut self.keys, path).filter(|value| !value.is_null())
    }

    /// Takes a value that is meant as text, whatever YAML made of it.
    pub fn take_text(&mut self, path: &str, notes: &mut Notes) -> Option<String> {
        let key = path.rsplit('.').next().unwrap_or(path);
        let written = self.block.lines().find_map(|line| {
            let line = if key == path { line } else { line.strip_prefix(' ')?.trim_start() };
            Some(line.strip_prefix(key)?.strip_prefix(':')?.trim())
        });
        let written = written.filter(|written| !written.is_empty());
        let text = match self.take(path)? {
            Value::String(text) => text,
            // `1.10` is not the number 1.1, and `[To do] Say more` is no list.
            other => written.map_or_else(|| other.to_string(), |written| written.split(" #").take(1).collect()),
        };
        if let Some(comment) = written.and_then(|line| line.strip_prefix(&text)).filter(|rest| rest.contains('#')) {
            notes.left_out.push(format!("`{}` after `{path}`, which YAML reads as a comment", comment.trim()));
        }
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }
}

fn take_from(keys: &mut Map<String, Value>, path: &str) -> Option<Value> {
    let Some((first, rest)) = path.split_once('.') else { return keys.remove(path) };
    let inner = keys.get_mut(first)?.as_object_mut()?;
    let value = take_from(inner, rest);
    if inner.is_empty() {
        keys.remove(first);
    }
    value
}

fn fenced(page: &str) -> Option<(&str, &str)> {
    let (_, rest) = page.split_once('\n').filter(|(first, _)| first.trim_end() == "---")?;
    let mut end = 0;
    for line in rest.split_inclusive('\n') {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((&rest[..end], &rest[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

/// For a block that is not YAML as a whole: a value that does not parse, as with an unquoted colon, is plain text.
fn read_key_by_key(block: &str, notes: &mut Notes) -> Map<String, Value> {
    let starts_entry =
        |line: &str| line.split_once(':').is_some_and(|(key, _)| aromba_catalog::name::is_file_stem(key));
    let lines: Vec<&str> = block.lines().collect();
    let (mut keys, mut strays) = (Map::new(), Vec::new());
    for entry in lines.chunk_by(|_, next| !starts_entry(next)).map(|lines| lines.join("\n")) {
        match entry.split_once(':').filter(|_| starts_entry(&entry)) {
            Some((key, _)) if keys.contains_key(key) => strays.push(format!("a second `{key}` in the frontmatter")),
            Some((key, written)) => keys.extend(serde_saphyr::from_str(&entry).unwrap_or_else(|_| {
                notes.changed.push(format!("`{key}` is not valid YAML, and was read as plain text"));
                Map::from_iter([(key.into(), written.trim().into())])
            })),
            None if entry.trim().is_empty() => {}
            None => strays.push(format!("`{}` in the frontmatter, which is no key", entry.trim())),
        }
    }
    if !keys.is_empty() {
        notes.left_out.extend(strays);
    }
    keys
}

/// A string that every reader of frontmatter takes for the same text.
pub fn quote(value: &str) -> String {
    let mut quoted = String::from('"');
    for c in value.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            // The reference validator ends the frontmatter at the next `---`, even within a line.
            '-' if quoted.ends_with("--") => quoted += "\\u002d",
            _ if text::is_steering(c) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}') => {
                quoted += &format!("\\u{:04x}", c as u32);
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Frontmatter of these lines, and a body.
pub fn join(lines: &[String], body: &str) -> String {
    format!("---\n{}\n---\n\n{}\n", lines.join("\n"), body.trim_start_matches('\n').trim_end())
}
