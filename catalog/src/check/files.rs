//! Which files a skill may hold, and what each must look like.

use std::ops::Range;

use super::Problem;
use crate::manifest::{self, Kind};
use crate::tool::{Schema, Tool};
use crate::{limits, name};

/// A file's job, by its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    Manifest,
    Readme,
    Chore(&'a str),
    ToolScript(&'a str),
    ToolSchema(&'a str),
    Library,
    Runbook(&'a str),
}

impl<'a> Part<'a> {
    pub fn of(kind: Kind, path: &'a str) -> Option<Self> {
        let named = |folder, ending, is_good: fn(&str) -> bool| {
            path.strip_prefix::<&str>(folder)?.strip_suffix::<&str>(ending).filter(|name| is_good(name))
        };
        match kind {
            _ if path == manifest::FILE => Some(Self::Manifest),
            Kind::Bundle => None,
            Kind::Knowledge => named("knowledge/", ".md", name::is_file_stem).map(Self::Runbook),
            _ if path == "README.md" => Some(Self::Readme),
            Kind::Capability => None,
            Kind::Chores | Kind::Integration => (named("chores/", ".sh", name::is_name).map(Self::Chore))
                .or(named("tools/", ".sh", name::is_tool_name).map(Self::ToolScript))
                .or(named("tools/", ".json", name::is_tool_name).map(Self::ToolSchema))
                .or(named("lib/", ".sh", name::is_file_stem).map(|_| Self::Library)),
        }
    }
}

pub fn stray(kind: Kind, path: &str) -> Problem {
    let allowed = match kind {
        Kind::Chores | Kind::Integration => "README.md, chores/NAME.sh, tools/NAME.sh, tools/NAME.json and lib/NAME.sh",
        Kind::Capability => "README.md",
        Kind::Knowledge => "knowledge/NAME.md",
        Kind::Bundle => "nothing",
    };
    let fix = format!("remove or rename it; beside skill.toml it may hold {allowed} (for a NAME, {})", name::RULE);
    Problem::error("stray-file", path, format!("a {kind} skill cannot hold `{path}`"), fix)
}

pub fn as_text<'a>(path: &str, bytes: &'a [u8]) -> Result<&'a str, Problem> {
    str::from_utf8(bytes).map_err(|error| {
        let message = format!("the file is not UTF-8 text, from byte {}", error.valid_up_to());
        Problem::error("not-utf8", path, message, "save it as UTF-8")
    })
}

/// What would stop the kernel or the shell from reading a script as its author meant it.
pub fn script_fault(path: &str, script: &str, is_started: bool) -> Option<Problem> {
    let first_line = 0..script.find(['\r', '\n']).unwrap_or(script.len());
    let (rule, message, fix, span) = if script.starts_with('\u{feff}') {
        ("script-bom", "the script begins with a byte-order mark", "save it as UTF-8 without BOM", first_line)
    } else if let Some(at) = script.find("\r\n") {
        let line = script[..at].rfind('\n').map_or(0, |end| end + 1)..at;
        ("script-crlf", "the script has Windows line ends (CRLF), which sh misreads", "save it with LF line ends", line)
    } else if is_started && !script.starts_with("#!") {
        ("script-shebang", "the script does not begin with `#!`", "make `#!/bin/sh` its first line", first_line)
    } else {
        return None;
    };
    Some(Problem::error(rule, path, message, fix).at(span))
}

pub fn read_tool(path: &str, name: &str, text: &str) -> Result<Tool, Vec<Problem>> {
    const FIX: &str = "describe a flat object of string, integer, number and boolean properties, with a description";
    limits::SCHEMA.check(text.len() as u64).map_err(|error| vec![Problem::from_error(path, error)])?;
    let json = text.trim_start_matches('\u{feff}');
    let schema: Schema = serde_json::from_str(json).map_err(|error| {
        vec![Problem::error("bad-schema", path, error.to_string(), FIX).at(line_span(text, error.line()))]
    })?;
    let problem = |(word, message): (&str, String)| {
        let span = text.find(&format!("\"{word}\"")).map(|at| at..at + word.len() + 2);
        Problem::error("bad-schema", path, message, FIX).at(span)
    };
    let problems: Vec<Problem> = schema.faults().into_iter().map(problem).collect();
    if problems.is_empty() { Ok(Tool { name: name.into(), schema }) } else { Err(problems) }
}

fn line_span(text: &str, number: usize) -> Option<Range<usize>> {
    let line = text.lines().nth(number.checked_sub(1)?)?.trim();
    let start = line.as_ptr().addr() - text.as_ptr().addr();
    Some(start..start + line.len())
}
