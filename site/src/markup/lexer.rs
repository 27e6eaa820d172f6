//! Just enough of sh, TOML, JSON and Markdown to color them. A wrong guess costs a color and never a character.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Comment,
    Text,
    Variable,
    Keyword,
    /// `ask`, `request` and `alert`: where a chore reaches out of its cage.
    Outside,
}

/// Cuts `text` into pieces that add up to it.
pub fn tokens<'a>(language: &str, text: &'a str) -> Vec<(Style, &'a str)> {
    let mut shell = Shell::default();
    let mut next = |before: &str, rest: &'a str| match language {
        "sh" | "bash" | "shell" => shell.next(before, rest),
        "toml" | "json" => data(before, rest),
        "md" => (if rest.starts_with('#') { Style::Keyword } else { Style::Plain }, until(rest, 0, b"\n") + 1),
        _ => (Style::Plain, rest.len()),
    };
    let (mut tokens, mut at) = (Vec::<(Style, &str)>::new(), 0);
    while at < text.len() {
        let (style, length) = next(&text[..at], &text[at..]);
        let end = text.ceil_char_boundary(at + length.max(1));
        match tokens.last_mut() {
            Some((last, token)) if *last == style => *token = &text[at - token.len()..end],
            _ => tokens.push((style, &text[at..end])),
        }
        at = end;
    }
    tokens
}

/// Where the first of `stops` is, from `start` on; or else the end.
fn until(text: &str, start: usize, stops: &[u8]) -> usize {
    span(text, start, |byte| !stops.contains(&byte))
}

fn span(text: &str, start: usize, goes_on: impl Fn(u8) -> bool) -> usize {
    text.bytes().skip(start).position(|byte| !goes_on(byte)).map_or(text.len(), |length| start + length)
}

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// TOML and JSON.
fn data(before: &str, rest: &str) -> (Style, usize) {
    match rest.as_bytes()[0] {
        b'#' => (Style::Comment, until(rest, 0, b"\n")),
        b'\'' => (Style::Text, until(rest, 1, b"'\n") + 1),
        b'"' => {
            let mut end = until(rest, 1, b"\"\\\n");
            while rest.as_bytes().get(end) == Some(&b'\\') {
                end = until(rest, end + 2, b"\"\\\n");
            }
            (if rest.as_bytes().get(end + 1) == Some(&b':') { Style::Plain } else { Style::Text }, end + 1)
        }
        b'[' if before.ends_with('\n') => (Style::Keyword, until(rest, 0, b"#\n")),
        _ => match &rest[..span(rest, 0, is_name)] {
            word if matches!(word, "true" | "false") || word.starts_with(|c: char| c.is_ascii_digit()) => {
                (Style::Variable, word.len())
            }
            word => (Style::Plain, word.len()),
        },
    }
}

#[derive(Default)]
struct Shell<'a> {
    /// The `"` and `(` that are open, innermost last.
    open: Vec<u8>,
    /// The word that ends a here-document which begins on the next line.
    here_document: Option<&'a str>,
    /// Whether the command has its name already, so that `done` is only a word.
    in_arguments: bool,
}

impl<'a> Shell<'a> {
    fn next(&mut self, before: &str, rest: &'a str) -> (Style, usize) {
        let is_quoted = self.open.last() == Some(&b'"');
        match rest.as_bytes() {
            [b'\\', ..] => (if is_quoted { Style::Text } else { Style::Plain }, 2),
            [b'$', b'(', ..] => self.enter(2),
            [b'$', b'{', ..] => (Style::Variable, until(rest, 0, b"}\n") + 1),
            [b'$', b'#' | b'?' | b'@' | b'*' | b'!' | b'$', ..] => (Style::Variable, 2),
            [b'$', ..] => (Style::Variable, span(rest, 1, is_name)),
            [b'"', ..] => {
                if is_quoted {
                    self.open.truncate(self.open.len() - 1)
                } else {
                    self.open.push(b'"')
                }
                self.in_arguments = true;
                (Style::Text, 1)
            }
            _ if is_quoted => (Style::Text, until(rest, 0, b"\"$\\")),
            [b'\'', ..] => (Style::Text, until(rest, 1, b"'") + 1),
            [b'#', ..] if before.bytes().next_back().is_none_or(|byte| byte.is_ascii_whitespace()) => {
                (Style::Comment, until(rest, 0, b"\n"))
            }
            [b'(', ..] => self.enter(1),
            [b')', ..] => {
                // With nothing open, it ends a pattern of `case`.
                self.in_arguments = self.open.pop().is_some();
                (Style::Plain, 1)
            }
            [b'<', b'<', ..] if !before.ends_with('<') => {
                let word = rest[2..].trim_start_matches(['-', ' ', '\'', '"', '\\']);
                let word = &word[..span(word, 0, is_name)];
                self.here_document = Some(word).filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()));
                (Style::Plain, 2)
            }
            [b'\n', ..] if let Some(end) = self.here_document.take() => {
                (Style::Text, rest.split_inclusive('\n').take_while(|line| line.trim() != end).map(str::len).sum())
            }
            [b'\n' | b';' | b'|' | b'&' | b'{', ..] => {
                self.in_arguments = false;
                (Style::Plain, 1)
            }
            _ => self.word(&rest[..span(rest, 0, |byte| is_name(byte) || matches!(byte, b'-' | b'.' | b'/'))]),
        }
    }

    fn enter(&mut self, length: usize) -> (Style, usize) {
        self.open.push(b'(');
        self.in_arguments = false;
        (Style::Plain, length)
    }

    fn word(&mut self, word: &str) -> (Style, usize) {
        let (style, in_arguments) = match word {
            "" => (Style::Plain, self.in_arguments),
            _ if self.in_arguments => (Style::Plain, true),
            "ask" | "request" | "alert" => (Style::Outside, true),
            "if" | "then" | "elif" | "else" | "while" | "until" | "do" => (Style::Keyword, false),
            "fi" | "for" | "done" | "case" | "esac" | "return" | "exit" | "break" | "continue" => {
                (Style::Keyword, true)
            }
            _ => (Style::Plain, true),
        };
        self.in_arguments = in_arguments;
        (style, word.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn styled(text: &str, style: Style) -> Vec<&str> {
        tokens("sh", text).into_iter().filter(|(one, _)| *one == style).map(|(_, token)| token).collect()
    }

    #[test]
    fn code_is_not_colored_as_a_comment() {
        let script = "echo $# ${#x} a#b \"# no\" '# no' # it's one\ncat <<EOF\nit's # none\nEOF\nrm x # two";
        assert_eq!(styled(script, Style::Comment), ["# it's one", "# two"]);
    }

    #[test]
    fn a_way_out_of_the_cage_is_marked_only_where_it_is_the_command() {
        let script = "x=\"$(ask df \"$y\")\" || alert 'ask'\necho request\nif ! request z; then :; fi";
        assert_eq!(styled(script, Style::Outside), ["ask", "alert", "request"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

        #[test]
        fn no_character_is_lost_or_added(text in "([\"'$(){}#\\\\<\\[\n é😀-]|<<E|\nE\n|if|1){0,40}") {
            for language in ["sh", "toml", "md", "other"] {
                prop_assert_eq!(&tokens(language, &text).into_iter().map(|(_, token)| token).collect::<String>(), &text);
            }
        }
    }
}
