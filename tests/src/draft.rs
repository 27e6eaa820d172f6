//! A skill that a test makes up.

use std::collections::BTreeMap;

use aromba_catalog::package::Files;

#[derive(Clone)]
pub struct Draft {
    pub name: String,
    pub community: bool,
    keys: BTreeMap<String, String>,
    tables: BTreeMap<String, String>,
    files: Files,
}

impl Draft {
    /// A chores skill, version 1.0.0, with no permission and no chore yet.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            community: false,
            keys: BTreeMap::new(),
            tables: BTreeMap::new(),
            files: Files::new(),
        }
        .key("name", &format!("{name:?}"))
        .key("kind", "'chores'")
        .key("description", &format!("'The {name} skill of a test'"))
        .key("min_aromba", "'0.2.0'")
        .version("1.0.0")
        .table("weight", "disk_mb = 1")
    }

    /// A skill with one green chore, `hello`, that prints its name.
    pub fn simple(name: &str) -> Self {
        Self::new(name).chore("hello", "green", "", &format!("echo hello from {name}"))
    }

    pub fn knowledge(name: &str, page: &str, text: &str) -> Self {
        Self::new(name).key("kind", "'knowledge'").file(&format!("knowledge/{page}.md"), text)
    }

    pub fn bundle(name: &str, members: &[&str]) -> Self {
        Self::new(name).key("kind", "'bundle'").key("members", &format!("{members:?}")).table("weight", "")
    }

    /// Sets a top-level key of the manifest to a value in TOML.
    pub fn key(mut self, key: &str, toml: &str) -> Self {
        self.keys.insert(key.into(), toml.into());
        self
    }

    /// Sets the lines of one of the manifest's tables.
    pub fn table(mut self, name: &str, lines: &str) -> Self {
        self.tables.insert(name.into(), lines.into());
        self
    }

    pub fn version(self, version: &str) -> Self {
        self.key("version", &format!("{version:?}"))
    }

    pub fn permissions(self, lines: &str) -> Self {
        self.table("permissions", lines)
    }

    pub fn community(self) -> Self {
        Self { community: true, ..self }
    }

    /// `header` is more lines of TOML, without their `#`.
    pub fn chore(self, name: &str, color: &str, header: &str, body: &str) -> Self {
        let header: String = header.lines().map(|line| format!("# {line}\n")).collect();
        let opening = format!("#!/bin/sh\n# /// chore\n# summary = 'The {name} chore'\n# color = '{color}'\n");
        self.file(&format!("chores/{name}.sh"), format!("{opening}{header}# ///\n{body}\n"))
    }

    /// `properties` is the JSON object of the tool's arguments.
    pub fn tool(self, name: &str, properties: &str, body: &str) -> Self {
        let schema = format!(r#"{{"description": "The {name} tool", "type": "object", "properties": {properties}}}"#);
        self.file(&format!("tools/{name}.json"), schema)
            .file(&format!("tools/{name}.sh"), format!("#!/bin/sh\n{body}\n"))
    }

    pub fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path.into(), content.into());
        self
    }

    /// Every file, the manifest too.
    pub fn files(&self) -> Files {
        let keys = self.keys.iter().map(|(key, value)| format!("{key} = {value}\n"));
        let tables = self.tables.iter().map(|(name, lines)| format!("\n[{name}]\n{lines}\n"));
        let mut files = self.files.clone();
        files.entry("skill.toml".into()).or_insert_with(|| keys.chain(tables).collect::<String>().into());
        files
    }
}
