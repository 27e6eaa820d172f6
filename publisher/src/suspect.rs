//! Warnings about text that a reviewer should look at twice, in any file of any skill.

use std::ops::Range;
use std::sync::LazyLock;

use aromba_catalog::check::Problem;
use aromba_catalog::limits::WARNINGS_PER_RULE;
use aromba_catalog::package::Files;
use aromba_catalog::{redact, text};
use regex_lite::Regex;

const SHORTEST_CREDENTIAL: usize = 8;

/// A line that has none of these is spared the slow pattern below.
const FETCHERS: [&str; 5] = ["curl", "wget", "base64", "iex", "Invoke-Expression"];

static DOWNLOAD_AND_RUN: LazyLock<Regex> = LazyLock::new(|| {
    let fetch = r"\b(?:curl|wget|base64 +(?:-d|-D|--decode)|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)\b";
    let wrappers = r"(?:(?:sudo|env|-\w+|\w+=\S*)\s+)*(?:/\S*/)?";
    let shell = r"(?:(?:ba|da|k|z)?sh|iex|Invoke-Expression)\b";
    // `| python -m json.tool` reads data, but `| python` and `| python -` run it.
    let interpreter = r#"(?:python3?|perl|node|ruby|php)(?:\s+-(?:\s|$)|\s*(?:$|[`"';)]))"#;
    let forms = [
        format!(r"{fetch}[^`]*[^|]\|[\s\\]*{wrappers}(?:{shell}|{interpreter})"),
        format!(r#"(?:\b{shell}|\beval|\bsource|(?:^|\s)\.)\s+(?:-\w+\s+)*["']?[$<]\(\s*{fetch}"#),
        format!(r"{fetch}[^`]*(?:&&|;)[\s\\]*{wrappers}(?:{shell}\s|chmod +\S*x|\./)"),
    ];
    Regex::new(&format!("(?s){}", forms.join("|"))).expect("a valid pattern")
});

pub fn warnings(files: &Files) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (path, text) in files.iter().filter_map(|(path, bytes)| Some((path, str::from_utf8(bytes).ok()?))) {
        let is_byte_order_mark = |span: &Range<usize>| span.start == 0 && &text[span.clone()] == "\u{feff}";
        let hidden = text::hidden_runs(text).into_iter().filter(|span| !is_byte_order_mark(span)).map(|span| {
            let first = text[span.clone()].chars().next().unwrap_or_default() as u32;
            let message = format!(
                "hidden Unicode, starting with U+{first:04X}: a model or shell reads it, and a reviewer cannot"
            );
            Problem::warning("hidden-unicode", path, message, "remove it").at(span)
        });
        let credentials = credentials(text).map(|span| {
            let fix = "remove it and revoke it, as a skill is public; ask the owner for it with `[[secrets]]`";
            Problem::warning("credential", path, "this looks like a credential", fix).at(span)
        });
        let downloads = downloads_run(text).map(|span| {
            let fix = "put the code in the skill, or name a package: what is fetched is neither signed nor reviewed";
            Problem::warning("download-and-run", path, "this runs code that it downloads or decodes", fix).at(span)
        });
        problems.extend(hidden.take(WARNINGS_PER_RULE));
        problems.extend(credentials.take(WARNINGS_PER_RULE));
        problems.extend(downloads.take(WARNINGS_PER_RULE));
    }
    problems
}

fn credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    // Only a private key runs over several lines. Any other needs a long word with a digit, which few lines have.
    let pieces: Vec<&str> = if text.contains("PRIVATE KEY") { vec![text] } else { text.lines().collect() };
    let is_likely = |word: &str| word.len() >= SHORTEST_CREDENTIAL && has_digit(word);
    let likely =
        pieces.into_iter().filter(move |piece| has_digit(piece) && piece.split_ascii_whitespace().any(is_likely));
    likely.flat_map(|piece| {
        let at = piece.as_ptr().addr() - text.as_ptr().addr();
        let real = redact::find(piece).into_iter().filter(|span| is_real(&piece[span.clone()]));
        real.map(move |span| at + span.start..at + span.end)
    })
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Tells a credential from what scripts and guides put in its place: `$TOKEN`, `<password>`, `sk-xxxx`.
fn is_real(found: &str) -> bool {
    let lowercase = found.to_ascii_lowercase();
    found.len() >= SHORTEST_CREDENTIAL
        && has_digit(found)
        && found.contains(|c: char| c.is_ascii_alphabetic())
        && !found.contains(['$', '<', '{', '(', '`'])
        && !["example", "xxxx", "your", "..."].iter().any(|word| lowercase.contains(word))
}

fn downloads_run(text: &str) -> impl Iterator<Item = Range<usize>> {
    let text = if FETCHERS.iter().any(|word| text.contains(word)) { text } else { "" };
    let (mut start, mut end) = (0, 0);
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        // A command goes on after a last `\`, or after a last `|` that ends no table row.
        let trimmed = line.trim();
        if (trimmed.ends_with('\\') || (trimmed.ends_with('|') && !trimmed.starts_with('|'))) && end < text.len() {
            return None;
        }
        let at = std::mem::replace(&mut start, end);
        let command =
            Some(text[at..end].trim_end()).filter(|command| FETCHERS.iter().any(|word| command.contains(word)))?;
        DOWNLOAD_AND_RUN.find(command).map(|found| at + found.start()..at + found.end())
    })
}
