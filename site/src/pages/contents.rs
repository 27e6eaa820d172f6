//! What a skill holds: its chores, tools, documents and files.

use aromba_catalog::chore::{Chore, Color};
use aromba_catalog::grant::Grant;
use aromba_catalog::package::Files;
use aromba_catalog::params::items_of;
use aromba_catalog::schedule::Timeout;
use aromba_catalog::tool::Tool;
use aromba_catalog::{Digest, Listing, limits, text};
use serde::Serialize;
use tera::{Context, Value};

use crate::markup::{markdown, source};

#[derive(Serialize)]
pub struct File<'a> {
    path: &'a str,
    size: usize,
    sha256: Digest,
}

#[derive(Serialize)]
struct ChoreView<'a> {
    name: &'a str,
    summary: &'a str,
    color: Color,
    when: String,
    timeout: Timeout,
    each: Option<String>,
    grant: Grant,
    inputs: Vec<Input<'a>>,
    script: String,
}

#[derive(Serialize)]
struct ToolView<'a> {
    name: &'a str,
    description: &'a str,
    inputs: Vec<Input<'a>>,
    script: String,
}

/// A chore's parameter, or a tool's argument.
#[derive(Serialize)]
struct Input<'a> {
    name: &'a str,
    kind: String,
    required: bool,
    default: Vec<String>,
    choices: Vec<String>,
    about: &'a str,
}

pub fn digests(files: &Files) -> Vec<File<'_>> {
    files.iter().map(|(path, bytes)| File { path, size: bytes.len(), sha256: Digest::of(bytes) }).collect()
}

pub fn scripts(listing: &Listing) -> Context {
    let chores: Vec<_> = listing.chores.iter().map(|chore| chore_view(listing, chore)).collect();
    let tools: Vec<_> = listing.tools.iter().map(tool_view).collect();
    let in_use = |color: &Color| listing.chores.iter().any(|chore| chore.color == *color);
    let colors = [Color::Green, Color::Yellow, Color::Red].into_iter().filter(in_use);
    let colors: Vec<_> = colors.map(|color| (color, color.meaning())).collect();
    // The easiest and mildest to turn on. One that follows another needs that one's parameters too.
    let example = listing
        .chores
        .iter()
        .min_by_key(|chore| (chore.after.is_some(), required(chore).len(), chore.color != Color::Green));
    let (example, example_needs) = (example.map(|chore| &chore.name), example.map(required));
    tera::context! { chores, tools, colors, example, example_needs }
}

fn required(chore: &Chore) -> Vec<&str> {
    chore.params.iter().filter(|(_, param)| param.default.is_none()).map(|(name, _)| name.as_str()).collect()
}

fn chore_view<'a>(listing: &Listing, chore: &'a Chore) -> ChoreView<'a> {
    let inputs = chore.params.iter().map(|(name, param)| Input {
        name,
        kind: if param.list { format!("list of {}s", param.kind) } else { param.kind.to_string() },
        required: param.default.is_none(),
        default: param.default_items().unwrap_or_default(),
        choices: Vec::new(),
        about: &param.about,
    });
    ChoreView {
        name: &chore.name,
        summary: &chore.summary,
        color: chore.color,
        when: chore.when_in_words(),
        timeout: Timeout(chore.time_allowed()),
        each: chore.each.as_ref().map(ToString::to_string),
        grant: listing.grant(chore),
        inputs: inputs.collect(),
        script: chore.script(),
    }
}

fn tool_view(tool: &Tool) -> ToolView<'_> {
    let inputs = tool.schema.properties.iter().map(|(name, property)| Input {
        name,
        kind: Value::from_serializable(&property.kind).to_string(),
        required: tool.schema.required.contains(name),
        default: property.default.iter().flat_map(items_of).collect(),
        choices: property.choices.iter().flatten().flat_map(items_of).collect(),
        about: property.description.as_deref().unwrap_or_default(),
    });
    ToolView {
        name: &tool.name,
        description: &tool.schema.description,
        inputs: inputs.collect(),
        script: tool.script(),
    }
}

/// Every file's source, and the Markdown among them rendered.
pub fn texts(files: &Files, digests: &[File]) -> Context {
    let is_plain = limits::SITE_STYLED_SKILL.check(digests.iter().map(|file| file.size as u64).sum()).is_err();
    let (mut sources, mut markdowns) = (Vec::new(), Vec::new());
    for (file, bytes) in digests.iter().zip(files.values()) {
        let content = String::from_utf8_lossy(bytes);
        let content = text::tidy(&content);
        let html = if is_plain { source::plain(&content) } else { source::numbered(file.path, &content) };
        sources.push((file.path, text::size(file.size as u64), file.sha256, html));
        if file.path.ends_with(".md") && !is_plain {
            markdowns.push((file.path, content.to_string()));
        }
    }
    let documents = markdown::render(&markdowns, files);
    tera::context! { sources, documents, is_plain }
}
