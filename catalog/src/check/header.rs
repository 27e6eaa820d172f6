//! Finds and reads the TOML header of a chore.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Problem;
use super::document::{Document, Table};
use super::manifest::check_sentence;
use crate::chore::{Chore, Color};
use crate::limits;
use crate::params::{Param, WrittenType};

const OPENING: &str = "# /// chore";
const CLOSING: &str = "# ///";

pub struct Header {
    /// The script up to the header's end, with all that is not TOML blanked, so that offsets are the script's own.
    toml: String,
    opening: Range<usize>,
}

pub fn find(file: &str, script: &str) -> Result<Header, Problem> {
    let problem = |rule, message: &str, fix: &str| Problem::error(rule, file, message, fix);
    let mut toml = String::new();
    let mut opening: Option<Range<usize>> = None;
    for line in script.split_inclusive('\n') {
        let content = line.trim_end();
        let span = toml.len()..toml.len() + content.len();
        let Some(opening) = &opening else {
            opening = (content == OPENING).then_some(span);
            toml.extend(std::iter::repeat_n(' ', line.len()));
            continue;
        };
        limits::HEADER.check((span.end - opening.start) as u64).map_err(|error| Problem::from_error(file, error))?;
        match line.strip_prefix('#') {
            _ if content == CLOSING => return Ok(Header { toml, opening: opening.clone() }),
            Some(rest) => toml.extend([" ", rest]),
            None if content.is_empty() => toml.push_str(line),
            None => break,
        }
    }
    Err(match opening {
        Some(span) => problem("header-unclosed", "the header does not end", "end it with a line `# ///`").at(span),
        None => {
            problem("header-missing", "the chore has no header", "add `# /// chore`, `summary`, `color` and `# ///`")
        }
    })
}

/// Gives a chore whenever the header is TOML. Where the document has errors, stand-ins fill the gaps.
pub fn read(document: &Document, name: &str, header: &Header) -> Option<Chore> {
    let mut top = document.parse(&header.toml, Some(header.opening.clone()))?;
    let summary: Option<String> = top.required("summary", "\"What it does, in a sentence\"");
    summary.iter().for_each(|text| check_sentence(document, "summary", text));
    Some(Chore {
        name: name.into(),
        summary: summary.unwrap_or_default(),
        color: top.required("color", "\"green\"").unwrap_or(Color::Red),
        schedule: top.optional("schedule"),
        after: top.optional("after"),
        timeout: top.optional("timeout"),
        paths_read: top.list("paths_read"),
        paths_write: top.list("paths_write"),
        network: top.optional("network"),
        hosts: top.list("hosts"),
        asks: top.list("asks").unwrap_or_default(),
        requests: top.list("requests").unwrap_or_default(),
        each: top.optional("each"),
        params: top.table("params").map(read_params).unwrap_or_default(),
    })
}

fn read_params(params: Table) -> BTreeMap<String, Param> {
    let read = |(name, mut table): (String, Table)| {
        let written: Option<WrittenType> = table.required("type", "\"string\"");
        let (list, about) = (table.optional("list"), table.optional("about").unwrap_or_default());
        let (default, written): (Option<serde_json::Value>, _) = (table.optional("default"), written?);
        let list = written.list || list.unwrap_or(default.as_ref().is_some_and(serde_json::Value::is_array));
        Some((name, Param { kind: written.kind, list, default, about }))
    };
    params.named_tables().into_iter().filter_map(read).collect()
}
