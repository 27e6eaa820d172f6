//! A `SKILL.md` or a Kotoba playbook, as a knowledge skill.

use aromba_catalog::manifest::Kind;
use aromba_catalog::{Error, Result, limits, text};
use aromba_io::files;
use serde_json::Value;

use super::find::Found;
use super::manifest::{self, Draft, Head};
use super::pages;
use crate::formats::frontmatter::Frontmatter;
use crate::formats::notes::Notes;

/// Keys that name what another system's agent may use, or must have.
const HINTS: [&str; 3] = ["allowed-tools", "requires_toolsets", "metadata.hermes.requires_toolsets"];

pub fn convert(found: &Found, notes: &mut Notes) -> Result<Draft> {
    let page = files::read_text(&found.file, limits::UNPACKED)?.replace('\r', "\n");
    let (mut front, body) = Frontmatter::split(&page, notes)?;
    if body.trim().is_empty() {
        return Err(Error::new("empty-skill", "it has no instructions", "write them below the frontmatter"));
    }
    let mut take = |paths: &[&str]| paths.iter().find_map(|path| front.take_text(path, notes));
    let (name, description) = (take(&["name"]), take(&["description"]));
    let (version, homepage) = (take(&["version", "metadata.version"]), take(&["homepage", "metadata.homepage"]));
    let (license, when_to_use) = (take(&["license"]), take(&["when_to_use"]));

    let name = manifest::name(name, &found.name_on_disk(), notes)?;
    let description = description.unwrap_or_else(|| {
        notes.changed.push("it states no description, so its first paragraph serves as one".into());
        first_paragraph(body)
    });
    let (homepage, no_address): (Vec<_>, _) = homepage.into_iter().partition(|address| text::is_web_address(address));
    notes.left_out.extend(no_address.iter().map(|homepage| format!("the homepage `{homepage}`, which is no address")));
    let head = Head {
        name,
        kind: Kind::Knowledge,
        version: manifest::version(version, notes),
        description: manifest::description(&description, notes),
        license,
        homepage: homepage.into_iter().next(),
    };
    let mut body = format!("{}\n", body.trim_start_matches('\n').trim_end());
    if let Some(occasion) = when_to_use {
        notes.changed.push("`when_to_use` is now the page's first line".into());
        body = format!("When to use: {occasion}\n\n{body}");
    }
    list_unused(front, notes);
    let files = pages::gather(found, &head.name, body, notes)?;
    Ok(head.finish(files, ""))
}

/// The first run of lines that is not a heading, a rule or code; or else the first line.
fn first_paragraph(body: &str) -> String {
    let prose = body.split("```").step_by(2).flat_map(|part| part.lines().chain([""])).map(str::trim);
    let is_text = |line: &&str| !line.starts_with(['#', '<']) && line.contains(char::is_alphanumeric);
    let paragraph = Vec::from_iter(prose.skip_while(|line| !is_text(line)).take_while(is_text)).join(" ");
    let first_line = body.trim_start_matches(|c: char| c == '#' || c.is_whitespace()).lines().next();
    if paragraph.is_empty() { first_line.unwrap_or_default().into() } else { paragraph }
}

fn list_unused(mut front: Frontmatter, notes: &mut Notes) {
    for hint in HINTS {
        let named = match front.take(hint) {
            Some(Value::Array(items)) => items,
            other => Vec::from_iter(other),
        };
        let named = text::list(named.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), String::from)));
        if !named.is_empty() {
            notes.left_out.push(format!("`{hint}` ({named}): a hint for another agent, which grants nothing here"));
        }
    }
    for (key, value) in front.keys {
        match value {
            Value::Object(inner) => notes.left_out.extend(inner.keys().map(|inner| format!("the key `{key}.{inner}`"))),
            _ => notes.left_out.push(format!("the key `{key}`")),
        }
    }
}
