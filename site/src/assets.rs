//! The templates, styles and script, which are built into the program.

use std::io::{self, Write};

use aromba_catalog::{Digest, Result, text};
use tera::Tera;

use crate::site::Site;

/// Colors, type and the page's frame. The 404 page carries these within itself.
pub const BASE_STYLES: &str = include_str!("../assets/base.css");
const OTHER_STYLES: &str = concat!(
    include_str!("../assets/parts.css"),
    include_str!("../assets/list.css"),
    include_str!("../assets/skill.css"),
    include_str!("../assets/text.css"),
);
const SCRIPT: &str = concat!(include_str!("../assets/page.js"), include_str!("../assets/search.js"));
const ICON: &str = include_str!("../assets/icon.svg");

macro_rules! named {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../templates/", $name)))),+] };
}

pub fn templates() -> Tera {
    let sources = named!(
        "404.html",
        "base.html",
        "bundle.html",
        "components.html",
        "contents.html",
        "feed.xml",
        "list.html",
        "release.html",
        "sitemap.xml",
        "skill.html",
        "trust.html"
    );
    let mut tera = Tera::new();
    tera.set_escape_fn(escape);
    tera.add_raw_templates(sources.map(|(name, source)| (name, without_layout(source)))).expect("the templates parse");
    tera
}

fn escape(foreign: &str, out: &mut dyn Write) -> io::Result<()> {
    if foreign.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return tera::escape_html(foreign, out);
    }
    // XML forbids these two, and one of them in one description would spoil the whole feed.
    tera::escape_html(&text::printable(foreign).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"), out)
}

/// Drops indentation, and the line ends after statements, which would be repeated on every page.
fn without_layout(template: &str) -> String {
    let is_statement = |line: &str| line.starts_with("{%") && line.ends_with("%}");
    template.lines().map(str::trim_start).flat_map(|line| [line, if is_statement(line) { "" } else { "\n" }]).collect()
}

/// Goes into the assets' addresses, so that no cache pairs a new page with old styles.
pub fn version() -> String {
    format!("{:.8}", Digest::of([BASE_STYLES, OTHER_STYLES, SCRIPT].concat().as_bytes()))
}

pub fn write(site: &Site) -> Result<()> {
    site.write("assets/site.css", &[BASE_STYLES, OTHER_STYLES].concat())?;
    site.write("assets/site.js", SCRIPT)?;
    site.write("assets/icon.svg", ICON)
}
