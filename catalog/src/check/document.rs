//! Reads TOML key by key, so that one bad value hides no other, and remembers where each value stood.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Problem;
use crate::text;

/// One file's problems, and the places of its values by paths such as `permissions.asks.0`.
pub struct Document<'a> {
    file: &'a str,
    spans: RefCell<BTreeMap<String, Range<usize>>>,
    problems: RefCell<Vec<Problem>>,
}

impl<'a> Document<'a> {
    pub fn new(file: &'a str) -> Self {
        Self { file, spans: RefCell::default(), problems: RefCell::default() }
    }

    /// The top table, unless the text is not TOML. A missing key is reported at `anchor`.
    pub fn parse<'t>(&'t self, text: &'t str, anchor: Option<Range<usize>>) -> Option<Table<'t>> {
        match DeTable::parse(text) {
            Ok(table) => Some(Table::new(self, String::new(), table.into_inner(), anchor)),
            // What follows a slip of syntax would only be its echoes.
            Err(error) => {
                self.add("toml-syntax", error.span(), error.message(), syntax_fix(text, error.span()));
                None
            }
        }
    }

    /// Reports a problem with the value at `path`, or else with the nearest table that is there.
    pub fn error(&self, rule: &str, path: &str, message: impl Into<String>, fix: impl Into<String>) {
        let span = self.span(path);
        // A value that did not read has a stand-in, whose faults are not the author's.
        let is_same_value = |earlier: &Problem| &*earlier.rule == "bad-value" && span.is_some() && earlier.span == span;
        if !self.problems.borrow().iter().any(is_same_value) {
            self.add(rule, span, message, fix);
        }
    }

    pub fn warning(&self, rule: &str, path: &str, message: impl Into<String>, fix: impl Into<String>) {
        self.problems.borrow_mut().push(Problem::warning(rule, self.file, message, fix).at(self.span(path)));
    }

    pub fn has_errors(&self) -> bool {
        self.problems.borrow().iter().any(Problem::is_error)
    }

    /// Whether the file has a value at `path`, good or bad.
    pub fn has(&self, path: &str) -> bool {
        self.spans.borrow().contains_key(path)
    }

    pub fn into_problems(self) -> Vec<Problem> {
        self.problems.into_inner()
    }

    /// The place of the value at `path`, or else of the nearest table that is there.
    pub fn span(&self, path: &str) -> Option<Range<usize>> {
        self.spans.borrow().get(path).cloned().or_else(|| self.span(path.rsplit_once('.')?.0))
    }

    fn add(&self, rule: &str, span: Option<Range<usize>>, message: impl Into<String>, fix: impl Into<String>) {
        self.problems.borrow_mut().push(Problem::error(rule, self.file, message, fix).at(span));
    }
}

/// Text that was copied from a page brings along characters that pass for spaces and quotes.
fn syntax_fix(text: &str, span: Option<Range<usize>>) -> String {
    let near = span.and_then(|span| text.get(text.floor_char_boundary(span.start.saturating_sub(1))..));
    match near.unwrap_or_default().chars().take(3).find(|c| !c.is_ascii() && !c.is_alphanumeric()) {
        Some(odd) => format!("replace the character U+{:04X} with a plain space or quote", odd as u32),
        None => "correct the TOML".into(),
    }
}

/// A table that is being read. When it is dropped, each key that nobody asked for is reported.
pub struct Table<'t> {
    document: &'t Document<'t>,
    prefix: String,
    entries: DeTable<'t>,
    span: Option<Range<usize>>,
    known: Vec<&'static str>,
}

type Value<'t> = Spanned<DeValue<'t>>;

impl<'t> Table<'t> {
    fn new(document: &'t Document<'t>, prefix: String, entries: DeTable<'t>, span: Option<Range<usize>>) -> Self {
        Self { document, prefix, entries, span, known: Vec::new() }
    }

    pub fn optional<T: DeserializeOwned>(&mut self, key: &'static str) -> Option<T> {
        let value = self.take(key)?;
        self.convert(key, value)
    }

    pub fn required<T: DeserializeOwned>(&mut self, key: &'static str, example: &str) -> Option<T> {
        if !self.entries.contains_key(key) {
            let fix = format!("add a line such as `{key} = {example}`");
            self.document.add("missing-key", self.span.clone(), format!("`{}{key}` is missing", self.prefix), fix);
        }
        self.optional(key)
    }

    /// The good items of a list.
    pub fn list<T: DeserializeOwned>(&mut self, key: &'static str) -> Option<Vec<T>> {
        self.items(key, |table, _, item| table.convert(key, item))
    }

    pub fn table(&mut self, key: &'static str) -> Option<Table<'t>> {
        let value = self.take(key)?;
        self.open(key, value)
    }

    /// The tables of `[[key]]`, each as `read` makes it.
    pub fn tables<T>(&mut self, key: &'static str, read: impl Fn(Table<'t>) -> Option<T>) -> Vec<T> {
        self.items(key, |table, path, item| read(table.open(path, item)?)).unwrap_or_default()
    }

    /// Every entry, as a table under a name of the author's choice.
    pub fn named_tables(mut self) -> Vec<(String, Table<'t>)> {
        let open = |(key, value): (Spanned<toml::de::DeString<'t>>, Value<'t>)| {
            self.remember(key.get_ref(), key.span());
            Some((key.get_ref().to_string(), self.open(key.get_ref(), value)?))
        };
        let entries = self.entries.clone();
        let tables = entries.into_iter().filter_map(open).collect();
        self.entries.clear();
        tables
    }

    fn take(&mut self, key: &'static str) -> Option<Value<'t>> {
        self.known.push(key);
        self.entries.remove(key).inspect(|value| self.remember(key, value.span()))
    }

    fn remember(&self, path: &str, span: Range<usize>) {
        self.document.spans.borrow_mut().insert(format!("{}{path}", self.prefix), span);
    }

    fn items<T>(&mut self, key: &'static str, read: impl Fn(&Self, &str, Value<'t>) -> Option<T>) -> Option<Vec<T>> {
        let value = self.take(key)?;
        let span = value.span();
        let DeValue::Array(items) = value.into_inner() else {
            self.document.add("bad-value", Some(span), format!("`{key}` is not a list"), "put it in square brackets");
            return None;
        };
        let mut good = Vec::new();
        for item in items {
            let path = format!("{key}.{}", good.len());
            self.remember(&path, item.span());
            good.extend(read(self, &path, item));
        }
        Some(good)
    }

    fn open(&self, path: &str, value: Value<'t>) -> Option<Table<'t>> {
        let span = Some(value.span());
        let DeValue::Table(entries) = value.into_inner() else {
            self.document.add("bad-value", span, format!("`{path}` is not a table"), "write it as `{ key = value }`");
            return None;
        };
        Some(Table::new(self.document, format!("{}{path}.", self.prefix), entries, span))
    }

    fn convert<T: DeserializeOwned>(&self, key: &str, value: Value<'t>) -> Option<T> {
        let span = Some(value.span());
        let report = |error: toml::de::Error| {
            let fix = if key.contains("version") || key == "min_aromba" {
                "write three numbers in quotes, such as \"1.0.0\"".into()
            } else {
                format!("correct the value of `{key}`")
            };
            let fault = (error.message().replace("expected f64", "expected a number"))
                .replace("expected u32", "expected a whole number");
            self.document.add("bad-value", span, format!("`{key}`: {fault}"), fix);
        };
        T::deserialize(value.into_deserializer()).map_err(report).ok()
    }
}

impl Drop for Table<'_> {
    fn drop(&mut self) {
        for key in self.entries.keys() {
            let fix = text::did_you_mean(key.get_ref(), self.known.iter().copied())
                .unwrap_or_else(|| format!("remove it; the keys here are {}", text::list(&self.known)));
            self.document.add("unknown-key", Some(key.span()), format!("unknown key `{}{key}`", self.prefix), fix);
        }
    }
}
