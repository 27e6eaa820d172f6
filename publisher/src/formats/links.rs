//! Keeps the links between Markdown pages working when the pages move.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex_lite::{Captures, Regex};

/// What opens a link, a link definition or a quoted path; then the path, up to any `#fragment`.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\]\(<|\]: *<)([^>#\n]+)|(\]\(|\]: *)([^\s)#]+)|(`)([^\s`#]+/[^\s`#]+)").expect("a valid pattern")
});

/// `text` is the page at the path `page`. `moved` gives the new link for the path of a page that has moved.
pub fn relink(text: &str, page: &str, mut moved: impl FnMut(&str) -> Option<String>) -> String {
    let mut replace = |found: &Captures| {
        let mut groups = found.iter().skip(1).flatten().map(|group| group.as_str());
        let (opening, link) = (groups.next().unwrap_or_default(), groups.next().unwrap_or_default());
        let target = resolve(page, &percent_decode_str(link).decode_utf8_lossy()).and_then(|path| moved(&path));
        format!("{opening}{}", target.as_deref().unwrap_or(link))
    };
    let relink_line = |line| match line {
        _ if str::contains(line, [']', '/']) => LINK.replace_all(line, &mut replace),
        _ => line.into(),
    };
    text.split_inclusive('\n').map(relink_line).collect()
}

/// The path that a link on a page leads to, unless it leaves the skill.
fn resolve(page: &str, link: &str) -> Option<String> {
    let mut parts: Vec<&str> = page.split('/').collect();
    parts.pop();
    for part in link.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
