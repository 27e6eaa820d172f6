//! `pin`: writes the digests of a capability's files into its manifest.

use std::fs::File;
use std::path::{Path, PathBuf};

use aromba_catalog::digest::Hasher;
use aromba_catalog::error::Exit;
use aromba_catalog::limits::{self, MIB};
use aromba_catalog::{Digest, Error, Result, manifest, text};
use aromba_fetch::Client;
use aromba_io::{PathContext, durable, files, terminal};
use serde::Serialize;
use serde_json::json;
use toml_edit::{DocumentMut, Item, Value};

/// Fill in a capability's digests and sizes from its files
///
/// With no file given, it downloads each from the address in the manifest.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-publish pin skills/voice --amd64 build/whisper-cli --model ggml-base.bin")]
pub struct Args {
    /// The capability's folder
    skill: PathBuf,
    /// The program for x86-64
    #[arg(long, value_name = "FILE")]
    amd64: Option<PathBuf>,
    /// The program for 64-bit Arm
    #[arg(long, value_name = "FILE")]
    arm64: Option<PathBuf>,
    /// The model
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

const MODEL: &str = "model_sha256";
/// Each architecture, its digest's key, and its number in an ELF header.
const ARCHITECTURES: [(&str, &str, u8); 2] = [("amd64", "binary_amd64", 62), ("arm64", "binary_arm64", 183)];

#[derive(Serialize)]
struct Pinned {
    key: &'static str,
    sha256: Digest,
    size: u64,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let path = args.skill.join(manifest::FILE);
    let mut document: DocumentMut = files::read_text(&path, limits::MANIFEST)?.parse().map_err(|_| {
        Error::new("toml-syntax", format!("{} is not TOML", path.display()), "`aromba-publish lint` shows where")
    })?;
    let address = |key: &str| document.get("capability")?.get(key)?.as_str();
    let lacks = |key: &str| {
        let message = format!("{} has no `capability.{key}`", path.display());
        Error::new("no-capability-address", message, "add the address that servers will fetch it from")
    };
    let binary = address("binary").ok_or_else(|| lacks("binary"))?;
    if args.model.is_some() && address("model").is_none() {
        return Err(lacks("model"));
    }
    let given = [(ARCHITECTURES[0].1, &args.amd64), (ARCHITECTURES[1].1, &args.arm64), (MODEL, &args.model)];
    let from_files = given.into_iter().filter_map(|(key, file)| Some(of_file(key, file.as_ref()?)));
    let mut pinned: Vec<Pinned> = from_files.collect::<Result<_>>()?;
    if pinned.is_empty() {
        pinned = of_addresses(binary, address("model"))?;
    }

    write_in(&mut document, &pinned);
    durable::replace(&path, 0o644, document.to_string().as_bytes())?;
    if json {
        terminal::print_json(&json!({ "pinned": pinned }));
    } else {
        for Pinned { key, sha256, size } in pinned {
            terminal::done("Pinned", format_args!("{key} = {sha256} ({})", text::size(size)));
        }
    }
    Ok(Exit::Done)
}

fn of_file(key: &'static str, path: &Path) -> Result<Pinned> {
    let mut meter = Meter::default();
    File::open(path).and_then(|file| files::in_pieces(file, |bytes| meter.take(bytes))).at("read", path)?;
    meter.finish(key).map_err(|error| error.about(path.display()))
}

/// An architecture that the host has no program for is left as it is.
fn of_addresses(binary: &str, model: Option<&str>) -> Result<Vec<Pinned>> {
    let mut client = Client::new(None)?;
    let mut download = |key, url: &str| {
        let mut meter = Meter::default();
        client.download(url, limits::PINNED_FILE, &mut |bytes| {
            meter.take(bytes);
            Ok(())
        })?;
        meter.finish(key).map_err(|error| error.about(text::shown_address(url)))
    };
    let (mut pinned, mut absent) = (Vec::new(), Vec::new());
    for (arch, key, _) in ARCHITECTURES {
        match download(key, &binary.replace("{arch}", arch)) {
            Err(error) if error.code == "download-missing" || error.code == "wrong-architecture" => absent.push(error),
            other => pinned.push(other?),
        }
    }
    if pinned.is_empty() {
        return Err(absent.swap_remove(0));
    }
    absent.iter().for_each(terminal::warn);
    pinned.extend(model.map(|url| download(MODEL, url)).transpose()?);
    Ok(pinned)
}

#[derive(Default)]
struct Meter {
    hasher: Hasher,
    size: u64,
    head: Vec<u8>,
}

impl Meter {
    fn take(&mut self, bytes: &[u8]) {
        self.hasher.update(bytes);
        self.size += bytes.len() as u64;
        self.head.extend(bytes.iter().take(20 - self.head.len()));
    }

    /// A digest vouches for its file, so what is plainly the wrong file gets none.
    fn finish(self, key: &'static str) -> Result<Pinned> {
        let head = self.head.trim_ascii_start().to_ascii_lowercase();
        if self.size == 0 || head.starts_with(b"<!doctype html") || head.starts_with(b"<html") {
            return Err(Error::new("wrong-file", "it is empty, or an HTML page", "check the path or the address"));
        }
        let machine = self.head.get(18).filter(|_| self.head.starts_with(b"\x7fELF"));
        let wanted = ARCHITECTURES.into_iter().find(|(_, of, _)| *of == key);
        if let Some((arch, ..)) = wanted.filter(|(.., number)| machine.is_some_and(|machine| machine != number)) {
            return Err(Error::new(
                "wrong-architecture",
                format!("it is no program for {arch}"),
                "check which is which",
            ));
        }
        Ok(Pinned { key, sha256: self.hasher.finish(), size: self.size })
    }
}

fn write_in(document: &mut DocumentMut, pinned: &[Pinned]) {
    let megabytes = |one: &Pinned| one.size.div_ceil(MIB) as i64;
    for one in pinned {
        set(&mut document["capability"][one.key], one.sha256.to_string());
        if one.key == MODEL {
            set(&mut document["capability"]["model_mb"], megabytes(one));
        }
    }
    let number = |table: &str, key: &str| {
        let value = document.get(table).and_then(|table| table.get(key));
        value.and_then(|value| value.as_float().or(value.as_integer().map(|whole| whole as f64))).unwrap_or_default()
    };
    let program = pinned.iter().filter(|one| one.key != MODEL).map(megabytes).max().unwrap_or(1);
    let total = program + number("capability", "model_mb").ceil() as i64;
    if number("weight", "disk_mb") < total as f64
        && document.entry("weight").or_insert(toml_edit::table()).is_table_like()
    {
        set(&mut document["weight"]["disk_mb"], total);
    }
}

/// Keeps the comment beside the value.
fn set(item: &mut Item, value: impl Into<Value>) {
    let mut value: Value = value.into();
    item.as_value().iter().for_each(|old| *value.decor_mut() = old.decor().clone());
    *item = Item::Value(value);
}
