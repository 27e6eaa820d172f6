//! `new`: a skill to start from.

use std::fs;
use std::path::{Path, PathBuf};

use aromba_catalog::error::Exit;
use aromba_catalog::manifest::{self, Kind};
use aromba_catalog::{Error, Result, name, text};
use aromba_io::{PathContext, durable, files, terminal};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

/// Start a new skill from a working example
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  aromba-publish new hello\n  aromba-publish new skills/community/rails --kind knowledge"
)]
pub struct Args {
    /// Its name, or a path that ends in it. A bare name goes into skills/, if that is here
    name: PathBuf,
    /// What it holds
    #[arg(long, default_value = "chores", value_parser = kind_parser())]
    kind: Kind,
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(["chores", "integration", "capability", "knowledge", "bundle"])
        .try_map(|word| serde_json::from_value(word.into()))
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let name = args.name.file_name().unwrap_or_default().to_string_lossy();
    if !name::is_name(&name) || name::RESERVED.contains(&&*name) {
        let hint = format!("{}, and none of {}", name::RULE, text::list(name::RESERVED));
        return Err(Error::new("bad-name", format!("`{name}` cannot be a skill's name"), hint));
    }
    let is_bare = args.name.components().count() == 1;
    let folder =
        if is_bare && Path::new("skills").is_dir() { Path::new("skills").join(&*name) } else { args.name.clone() };
    if !files::names_in(&folder)?.is_empty() {
        return Err(Error::new("skill-exists", format!("{} exists", folder.display()), "choose another name"));
    }
    let starter = starter(&name, args.kind);
    for (path, content) in &starter {
        let path = folder.join(path);
        files::make_folder(durable::folder_of(&path), 0o777)?;
        fs::write(&path, content).at("write", &path)?;
    }
    let (paths, folder) = (Vec::from_iter(starter.iter().map(|(path, _)| path)), folder.display().to_string());
    if json {
        terminal::print_json(&json!({ "name": name, "kind": args.kind, "folder": folder, "files": paths }));
        return Ok(Exit::Done);
    }
    terminal::done("Made", format_args!("{folder}, with {}", text::list(paths)));
    terminal::hint(match args.kind {
        Kind::Chores | Kind::Integration => format!("run its chore with `aromba-publish try {folder} hello`"),
        Kind::Capability => format!("fill in its addresses, then run `aromba-publish pin {folder}`"),
        Kind::Knowledge | Kind::Bundle => format!("edit it, then run `aromba-publish lint {folder}`"),
    });
    Ok(Exit::Done)
}

fn starter(name: &str, kind: Kind) -> Vec<(&'static str, String)> {
    let readme = || ("README.md", format!("# {name}\n\nSay what it does, and what the owner has to set up.\n"));
    let chore = |script: &str| vec![readme(), ("chores/hello.sh", script.into())];
    let (rest, mut files) = match kind {
        Kind::Chores => (include_str!("../templates/chores.toml"), chore(include_str!("../templates/hello.sh"))),
        Kind::Integration => {
            (include_str!("../templates/integration.toml"), chore(include_str!("../templates/hello-with-token.sh")))
        }
        Kind::Capability => (include_str!("../templates/capability.toml"), vec![readme()]),
        Kind::Knowledge => {
            let page = format!("# {name}\n\nSay what goes wrong, in the order in which to look for it.\n");
            (include_str!("../templates/knowledge.toml"), vec![("knowledge/runbook.md", page)])
        }
        Kind::Bundle => (include_str!("../templates/bundle.toml"), Vec::new()),
    };
    let head = format!(
        "name = \"{name}\"\nkind = \"{kind}\"\nversion = \"0.1.0\"\ndescription = \"Say what {name} does, in a sentence\"\n"
    );
    files.insert(0, (manifest::FILE, format!("{head}min_aromba = \"{}\"\n{rest}", env!("CARGO_PKG_VERSION"))));
    files
}
