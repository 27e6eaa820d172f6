//! `config`: shows and changes the owner's settings.

use std::path::{Path, PathBuf};

use aromba_catalog::error::Exit;
use aromba_catalog::places::{ReadPlace, read_place};
use aromba_catalog::{Error, Result, params, text};
use aromba_io::PathContext;
use aromba_io::terminal::{self, BOLD, DIM, PLAIN};
use serde_json::json;

use super::Context;
use crate::store::config::{Config, catalog_address};

const KEYS: [(&str, &str); 6] = [
    ("catalog", "The catalog's URL or folder. Its fingerprint stays pinned"),
    ("skills_budget_mb", "What all skills together may weigh"),
    ("snapshots_budget_mb", "What the copies made before red runs may take"),
    ("ca_file", "Certificate authorities to trust for https"),
    ("toolchains", "Folders that chores may run programs from, such as nvm's"),
    ("notify", "Where alerts go: an ntfy or webhook URL, or a command"),
];

#[derive(clap::Args)]
#[command(after_help = help())]
pub struct Args {
    /// A setting. Left out, all are shown
    key: Option<String>,
    /// Its new value. Left out, it is shown
    values: Vec<String>,
    /// Put the setting back to its default
    #[arg(long, requires = "key", conflicts_with = "values")]
    unset: bool,
}

fn help() -> String {
    let keys: String = KEYS.iter().map(|(key, about)| format!("  {key:21}{about}\n")).collect();
    format!("Settings:\n{keys}\nExample:\n  aromba-verify config notify https://ntfy.sh/my-topic")
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    // `config set KEY VALUE` reads as `pin set` and `chore set` do.
    let mut words = args.key.into_iter().filter(|word| word != "set" && word != "get").chain(args.values);
    let Some(key) = words.next() else { return show(context, None) };
    // `KEY=VALUE` works too, as it does for `chore set`.
    let (key, values) = match key.split_once('=') {
        Some((key, value)) => (key, [value.to_string()].into_iter().chain(words).collect()),
        None => (key.as_str(), Vec::from_iter(words)),
    };
    let key = known_key(&key.replace('-', "_"))?;
    if values.is_empty() && !args.unset {
        return show(context, Some(key));
    }
    let values: Vec<&str> = values.iter().map(String::as_str).filter(|value| !value.is_empty()).collect();
    // Judged first, so that a bad value leaves no folder behind.
    change(&mut Config::default(), key, &values)?;

    context.store.create()?;
    let store = context.store.lock()?;
    let before = store.config()?;
    let mut after = before.clone();
    change(&mut after, key, &values)?;
    store.set_config(&after)?;
    terminal::done(if values.is_empty() { "Unset" } else { "Set" }, key);
    context.done(&json!({ "key": key, "value": shown(&after)[key], "changed": after != before }))
}

fn known_key(key: &str) -> Result<&'static str> {
    let keys = KEYS.map(|(key, _)| key);
    keys.into_iter().find(|known| *known == key).ok_or_else(|| {
        let hint = text::did_you_mean(key, keys).unwrap_or_else(|| {
            format!("the settings are {}; write `aromba-verify config KEY VALUE`", text::list(keys))
        });
        Error::new("unknown-setting", format!("there is no setting `{key}`"), hint).usage()
    })
}

fn show(context: &Context, key: Option<&str>) -> Result<Exit> {
    let all = shown(&context.store.config()?);
    let items = |key: &str| if all[key].is_null() { Vec::new() } else { params::items_of(&all[key]) };
    let Some(key) = key else {
        let row = |(key, _): &(&str, &str)| match items(key).join(" ") {
            value if value.is_empty() => vec![(BOLD, key.to_string()), (DIM, "not set".into())],
            value => vec![(BOLD, key.to_string()), (PLAIN, value)],
        };
        return context.answer(&all, |page| {
            page.table(0, &KEYS.iter().map(row).collect::<Vec<_>>());
        });
    };
    context.answer(&json!({ "key": key, "value": all[key] }), |page| {
        for item in items(key) {
            page.line(item);
        }
    })
}

/// The settings, without the password that the catalog's address may hold.
fn shown(config: &Config) -> serde_json::Value {
    let mut shown = json!(config);
    shown["catalog"] = json!(text::shown_address(&config.catalog));
    shown
}

/// With no values, the setting goes back to its default.
fn change(config: &mut Config, key: &str, values: &[&str]) -> Result<()> {
    let refusal =
        |fault: &str| Error::new("bad-setting", format!("`{key}` {fault}"), "see `aromba-verify config --help`");
    let value = match values {
        [_, _, ..] if key != "toolchains" => return Err(refusal("takes one value; put it in quotes if it has spaces")),
        _ => values.first().copied(),
    };
    let megabytes = |default| value.map_or(Ok(default), str::parse).map_err(|_| refusal("is a whole number of MB"));
    let default = Config::default();
    match key {
        "catalog" => config.catalog = catalog_address(value.ok_or_else(|| refusal("cannot be unset"))?)?,
        "skills_budget_mb" => config.skills_budget_mb = megabytes(default.skills_budget_mb)?,
        "snapshots_budget_mb" => config.snapshots_budget_mb = megabytes(default.snapshots_budget_mb)?,
        "ca_file" => config.ca_file = value.map(existing).transpose()?,
        "toolchains" => config.toolchains = values.iter().copied().map(toolchain).collect::<Result<_>>()?,
        _ => config.notify = value.map(notify).transpose()?,
    }
    Ok(())
}

/// What is no address is run as a command, so a mistyped address would lose every alert.
fn notify(value: &str) -> Result<String> {
    let first = value.split_whitespace().next().unwrap_or_default();
    let is_address = text::is_web_address(value.strip_prefix("ntfy+").unwrap_or(value));
    // A timer starts in another folder, so a relative path is no command either.
    let is_command = first.starts_with(['/', '~', '$', '"', '\''])
        || first.split('=').next().is_some_and(|word| !word.contains('/'));
    if is_address || is_command {
        return Ok(value.into());
    }
    let message = format!("`{}` is neither an http(s) address nor a command", text::shown_address(first));
    Err(Error::new("bad-setting", message, "begin an address with https://, and a program's path with /"))
}

fn existing(path: &str) -> Result<PathBuf> {
    Path::new(path).canonicalize().at("find", path)
}

fn toolchain(path: &str) -> Result<PathBuf> {
    let folder = existing(path)?;
    if folder.is_dir() && read_place(&folder) == ReadPlace::Open {
        return Ok(folder);
    }
    let message = format!("{} is not a folder that chores may see", folder.display());
    Err(Error::new("bad-setting", message, "name the folder that holds the toolchain's bin/"))
}
