//! A README or a runbook, fitted into a page. HTML in it stays text, and nothing in it is loaded or run.

use std::collections::{HashSet, VecDeque};
use std::fmt::{self, Write};

use aromba_catalog::package::Files;
use aromba_catalog::text;
use comrak::html::{self, ChildRendering, Context};
use comrak::nodes::NodeValue;
use comrak::options::Plugins;
use comrak::{Anchorizer, Arena, Node, Options};

use super::{push_text, source, written};

/// The page has its own `h1` and `h2` above the document.
const TOP_LEVEL: usize = 3;

struct Document<'a> {
    path: &'a str,
    files: &'a Files,
    /// The level and anchor of each heading that is still to come.
    headings: VecDeque<(usize, String)>,
    /// The id of each heading in all the skill's documents.
    ids: &'a HashSet<String>,
}

/// Each of a skill's documents, by path. A heading's id is `PATH/ANCHOR`. Links may lead to those, and to `files`.
pub fn render<'a>(markdowns: &[(&'a str, String)], files: &Files) -> Vec<(&'a str, String)> {
    let mut options = Options::default();
    options.extension.table = true;
    options.extension.strikethrough = true;
    options.extension.autolink = true;
    options.extension.front_matter_delimiter = Some("---".into());
    let arena = Arena::new();
    let (mut parsed, mut ids) = (Vec::new(), HashSet::new());
    for (path, markdown) in markdowns {
        let root = comrak::parse_document(&arena, markdown, &options);
        let headings = outline(root);
        ids.extend(headings.iter().map(|(_, anchor)| format!("{path}/{anchor}")));
        parsed.push((*path, root, headings));
    }
    let to_html = |(path, root, headings)| {
        let document = Document { path, files, headings, ids: &ids };
        let html = written(|out| {
            html::format_document_with_formatter(root, &options, out, &Plugins::default(), format, document).map(drop)
        });
        (path, html)
    };
    parsed.into_iter().map(to_html).collect()
}

/// Levels follow the nesting, so that none is skipped whatever the author wrote.
fn outline(root: Node) -> VecDeque<(usize, String)> {
    let (mut above, mut anchors) = (Vec::new(), Anchorizer::new());
    let place = |node: Node| {
        let NodeValue::Heading(heading) = &node.data().value else { return None };
        above.retain(|level| *level < heading.level);
        let level = (TOP_LEVEL + above.len()).min(6);
        above.push(heading.level);
        Some((level, anchors.anchorize(&node.collect_text())))
    };
    root.descendants().filter_map(place).collect()
}

fn format(out: &mut Context<Document>, node: Node, entering: bool) -> Result<ChildRendering, fmt::Error> {
    match (&node.data().value, entering) {
        (NodeValue::Text(words), true) => push_text(out, words)?,
        (NodeValue::HtmlInline(markup), true) => push_text(out, markup)?,
        (NodeValue::HtmlBlock(block), true) => source::push_block(out, "", &block.literal)?,
        (NodeValue::CodeBlock(block), true) => {
            source::push_block(out, block.info.split(' ').next().unwrap_or_default(), &block.literal)?;
        }
        (NodeValue::Code(code), true) => write!(out, "<code>{}</code>", source::plain(&code.literal))?,
        // What is left of an image is its description.
        (NodeValue::Image(_), _) => {}
        (NodeValue::Link(_), _) if node.collect_text().trim().is_empty() => {}
        (NodeValue::Link(link), _) => match (out.user.target(&link.url), entering) {
            (Some(target), true) => {
                out.write_str("<a href=\"")?;
                out.escape_href(&target)?;
                out.write_str(if target.starts_with('#') { "\">" } else { "\" rel=\"nofollow\">" })?;
            }
            (Some(_), false) => out.write_str("</a>")?,
            (None, _) => {}
        },
        (NodeValue::Heading(_), true) => {
            let (level, anchor) = &out.user.headings[0];
            let opening = format!("<h{level} id=\"{}\">", source::plain(&format!("{}/{anchor}", out.user.path)));
            out.write_str(&opening)?;
        }
        (NodeValue::Heading(_), false) => {
            let (level, _) = out.user.headings.pop_front().unwrap_or_default();
            writeln!(out, "</h{level}>")?;
        }
        // A wide table scrolls within itself, and the keyboard must be able to do that.
        (NodeValue::Table(_), true) => out.write_str("<table tabindex=\"0\">")?,
        // An empty cell heads nothing, even in the first row.
        (NodeValue::TableCell, _) if node.first_child().is_none() => {
            out.write_str(if entering { "<td>" } else { "</td>" })?
        }
        _ => return html::format_node_default(out, node, entering),
    }
    Ok(ChildRendering::HTML)
}

impl Document<'_> {
    /// Where a link may lead: to the web, or to one of the skill's headings or files.
    fn target(&self, url: &str) -> Option<String> {
        if text::is_web_address(url) || url.starts_with("mailto:") {
            return Some(url.into());
        }
        let (file, anchor) = url.split_once('#').unwrap_or((url, ""));
        let heading = |path: &str| self.ids.get(&format!("{path}/{anchor}")).map(|id| format!("#{id}"));
        if file.is_empty() {
            return heading(self.path);
        }
        let folder = &self.path[..self.path.rfind('/').map_or(0, |slash| slash + 1)];
        let path =
            file.strip_prefix("../").map_or_else(|| [folder, file.trim_start_matches("./")].concat(), String::from);
        let rendered = if path.ends_with(".md") { "read/" } else { "" };
        self.files.contains_key(&path).then(|| heading(&path).unwrap_or_else(|| format!("#{rendered}{path}")))
    }
}
