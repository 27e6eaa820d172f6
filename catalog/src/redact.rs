//! Finds credentials in text, so that output can be cleared of them before it is kept or shown.

use std::ops::Range;

pub const MARK: &str = "[redacted]";

/// How the tokens of well-known services begin, and how long they are at least.
const TOKENS: &[(&str, usize)] = &[
    ("AIza", 35),
    ("AKIA", 20),
    ("ASIA", 20),
    ("eyJ", 40),
    ("gho_", 20),
    ("ghp_", 20),
    ("ghr_", 20),
    ("ghs_", 20),
    ("ghu_", 20),
    ("github_pat_", 30),
    ("glpat-", 20),
    ("hf_", 30),
    ("npm_", 36),
    ("pypi-", 40),
    ("rk_live_", 20),
    ("sk-", 23),
    ("sk_live_", 20),
    ("sk_test_", 20),
    ("xoxb-", 20),
    ("xoxp-", 20),
];

/// How the names of settings that hold a credential end, without `_`, `-` and case.
const SETTINGS: &[&str] = &[
    "accesskey",
    "apikey",
    "authorization",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "token",
];

/// `text` without the skill's own `secrets`, and without anything that looks like a credential.
pub fn redact(text: &str, secrets: &[impl AsRef<str>]) -> String {
    let mut found = find(text);
    for secret in secrets.iter().map(|secret| secret.as_ref().trim()).filter(|secret| !secret.is_empty()) {
        // A secret of several lines may be printed a line at a time.
        for piece in secret.lines().map(str::trim).filter(|line| line.len() >= 8 && *line != secret).chain([secret]) {
            found.extend(text.match_indices(piece).map(|(at, _)| at..at + piece.len()));
        }
    }
    let (mut clean, mut done) = (String::with_capacity(text.len()), 0);
    for range in merged(found) {
        clean.extend([&text[done..range.start], MARK]);
        done = range.end;
    }
    clean + &text[done..]
}

/// Where `text` has a private key, a token, a password in an address, or the value of a setting such as `password=`.
pub fn find(text: &str) -> Vec<Range<usize>> {
    // Each kind has a pass of its own, as one may begin inside another: `KEY=-----BEGIN…`, `https://TOKEN:x@host`.
    let kinds = [private_key, token, bot_token, address_password, setting_value];
    let mut found = Vec::new();
    for (kind, _) in kinds.into_iter().zip(has_signs(text)).filter(|(_, has_sign)| *has_sign) {
        let mut at = 0;
        while let Some(start) = text[at..].find(is_word).map(|offset| at + offset) {
            let word = start..run_end(text, start, is_word);
            let credential = kind(text, word.clone());
            at = credential.as_ref().unwrap_or(&word).end;
            found.extend(credential);
        }
    }
    merged(found)
}

/// For each kind, whether the text has what all of that kind have. Most text has none, and is spared the slow passes.
fn has_signs(text: &str) -> [bool; 5] {
    let plain = ['_', '-'].into_iter().fold(text.to_ascii_lowercase(), |plain, joint| plain.replace(joint, ""));
    [
        text.contains("-----BEGIN"),
        TOKENS.iter().any(|(prefix, _)| text.contains(prefix)),
        text.contains(":AA"),
        text.contains("://"),
        text.contains("Bearer") || SETTINGS.iter().any(|ending| plain.contains(ending)),
    ]
}

/// In order, with those that overlap joined.
fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn run_end(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> usize {
    text[start..].find(|c| !belongs(c)).map_or(text.len(), |length| start + length)
}

fn private_key(text: &str, Range { start, end }: Range<usize>) -> Option<Range<usize>> {
    const LAST_LINE: &str = "-----END";
    let label = text[start..end].ends_with("-----BEGIN").then_some(end)?;
    let label_end = run_end(text, label, |c| c.is_ascii_uppercase() || c == ' ');
    text[label..label_end].contains("PRIVATE KEY").then_some(())?;
    // It ends where the text stops looking like a key, so that a stranger's line in a log cannot hide the lines after it.
    let (mut end, mut lines) = (label_end, text[label_end..].split_inclusive('\n').peekable());
    while let Some(line) = lines.next() {
        if let Some(at) = line.find(LAST_LINE) {
            let label = end + at + LAST_LINE.len();
            return Some(start..run_end(text, label, |c| c.is_ascii_uppercase() || c == ' ' || c == '-'));
        }
        // Behind a log's prefix, a key's blank line or short last line looks like any other. The next line tells.
        let goes_on = lines.peek().is_some_and(|next| next.contains(LAST_LINE) || may_be_of_a_key(next));
        if end > label_end && !may_be_of_a_key(line) && !goes_on {
            return Some(start..end - 1);
        }
        end += line.len();
    }
    Some(start..end)
}

/// A key may begin with headers, and each line may stand behind a prefix such as `app[12]:`.
fn may_be_of_a_key(line: &str) -> bool {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    !line.trim().contains(char::is_whitespace)
        || line.find(|c| !is_base64(c)).is_none_or(|length| length >= 16)
        || line.split(|c| !is_base64(c)).any(|run| run.len() >= 48)
        || ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"].iter().any(|header| line.contains(header))
}

fn token(text: &str, Range { start, end }: Range<usize>) -> Option<Range<usize>> {
    let (prefix, least) = TOKENS.iter().find(|(prefix, _)| text[start..end].starts_with(prefix))?;
    // The three parts of a web token are joined by dots.
    let is_web_token = *prefix == "eyJ";
    let end = run_end(text, start, |c| is_word(c) || (c == '.' && is_web_token));
    (end - start >= *least).then_some(start..end)
}

/// Telegram's: a bot's number, a colon and its key. Bots log it as part of every address that they call.
fn bot_token(text: &str, bot: Range<usize>) -> Option<Range<usize>> {
    let is_bot = text[bot.clone()].ends_with(|c: char| c.is_ascii_digit()) && text[bot.end..].starts_with(":AA");
    let key = is_bot.then(|| bot.end + 1..run_end(text, bot.end + 1, is_word))?;
    (key.len() >= 26).then_some(key)
}

fn address_password(text: &str, scheme: Range<usize>) -> Option<Range<usize>> {
    let start = text[scheme.end..].starts_with("://").then_some(scheme.end + 3)?;
    let authority = &text[start..run_end(text, start, |c| !c.is_whitespace() && c != '/')];
    let (user, _) = authority.rsplit_once('@')?;
    Some(start + user.find(':')? + 1..start + user.len())
}

fn setting_value(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let (name_end, name) = (name.end, &text[name]);
    let rest = text[name_end..].trim_start_matches(['"', '\'']).trim_start_matches([' ', '\t']);
    let rest = match rest.strip_prefix(['=', ':']) {
        Some(value) => {
            let name = name.to_ascii_lowercase().replace(['_', '-'], "");
            // `cat: /etc/passwd: No such file` names a file, not a setting.
            let is_file = rest.starts_with(':') && text[..name_end].ends_with("/passwd");
            (!is_file && SETTINGS.iter().any(|ending| name.ends_with(ending))).then_some(value)?
        }
        None if name == "Bearer" && rest.starts_with(is_word) && run_end(rest, 0, |c| !c.is_whitespace()) >= 16 => rest,
        None => return None,
    };
    let rest = rest.trim_start_matches([' ', '\t']);
    let rest = ["Bearer ", "Basic ", "token "].iter().find_map(|scheme| rest.strip_prefix(scheme)).unwrap_or(rest);
    let start = text.len() - rest.len();
    let range = match rest.chars().next()? {
        quote @ ('"' | '\'') => start + 1..run_end(text, start + 1, |c| c != quote && c != '\n'),
        _ => start..run_end(text, start, |c| !c.is_whitespace() && !"\"'&".contains(c)),
    };
    (!range.is_empty()).then_some(range)
}
