//! `keygen`: a catalog's first keys and root, or one more key.

use std::env;
use std::path::{Path, PathBuf};

use aromba_catalog::error::Exit;
use aromba_catalog::trust::{ROOT_FORMAT, Role, Root, root_path, root_signature_path};
use aromba_catalog::{Digest, Error, Result};
use aromba_io::terminal::{self, Page};
use aromba_io::{durable, files};
use jiff::Timestamp;
use serde_json::json;

use super::{RELEASE_PUBLIC, ROOT_DAYS, Signer, public_file, require_outside, root_bytes};
use crate::cli::{Clock, days_after};

/// Make a catalog's keys and first root, and print its fingerprint
///
/// Passwords are asked for on the terminal, or taken from AROMBA_KEY_PASSWORD. No file is ever overwritten.
#[derive(clap::Args)]
#[command(after_help = "Example:
  aromba-publish keygen --keys keys --secrets ~/secrets
  aromba-publish keygen --secrets ~/secrets --only release-2")]
pub struct Args {
    /// The folder for what is public, to be committed
    #[arg(long, value_name = "DIR", default_value = "keys")]
    keys: PathBuf,
    /// The folder for root.key and release.key [default: ~/.config/aromba-publish]
    #[arg(long, value_name = "DIR")]
    secrets: Option<PathBuf>,
    /// Make just NAME.key and NAME.pub in the secrets folder, for `rotate` to add
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Leave the secret keys unencrypted
    #[arg(long)]
    no_password: bool,
    #[command(flatten)]
    clock: Clock,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let secrets = args.secrets.clone().map_or_else(default_secrets, Ok)?;
    require_outside(&secrets, &args.keys)?;
    if let Some(name) = &args.only {
        return one_key(&secrets, name, !args.no_password, json);
    }
    let (root, fingerprint) = found_catalog(&args.keys, &secrets, !args.no_password, args.clock.now())?;
    if json {
        terminal::print_json(&json!({ "fingerprint": fingerprint, "keys": args.keys.display().to_string(),
            "secrets": secrets.display().to_string(), "root": root }));
    } else {
        terminal::done("Made", format_args!("root.key and release.key in {}", secrets.display()));
        terminal::done("Made", format_args!("root 1 in {}; servers pin its fingerprint:", args.keys.display()));
        Page::default().line(fingerprint).print();
        terminal::hint("commit the keys folder, and move root.key off this machine: only `rotate` needs it");
    }
    Ok(Exit::Done)
}

/// Writes both secret keys and the first root. Gives that root and its fingerprint.
pub fn found_catalog(keys: &Path, secrets: &Path, with_password: bool, now: Timestamp) -> Result<(Root, Digest)> {
    let paths = ["root.key", "release.key"].map(|name| secrets.join(name));
    require_absent(&[&paths[..], &[keys.join(root_path(1)), keys.join(RELEASE_PUBLIC)]].concat())?;
    let (root_key, root_file) = Signer::generate("root key", with_password)?;
    let (release_key, release_file) = Signer::generate("release key", with_password)?;
    let root = Root {
        format: ROOT_FORMAT,
        version: 1,
        previous: None,
        published: now,
        expires: days_after(now, ROOT_DAYS),
        threshold: 1,
        root_keys: vec![root_key.public().clone()],
        release_keys: vec![release_key.public().clone()],
        min_serial: 0,
    };
    let bytes = root_bytes(&root);
    let signature = root_key.sign(&bytes, Role::Root(1));

    files::make_folder(&keys.join("root"), 0o755)?;
    files::make_folder(secrets, 0o700)?;
    durable::create(&paths[0], 0o600, root_file.as_bytes())?;
    durable::create(&paths[1], 0o600, release_file.as_bytes())?;
    durable::create(&keys.join(RELEASE_PUBLIC), 0o644, public_file(release_key.public()).as_bytes())?;
    durable::create(&keys.join(root_signature_path(1, root_key.public())), 0o644, signature.as_bytes())?;
    durable::create(&keys.join(root_path(1)), 0o644, &bytes)?;
    Ok((root, Digest::of(&bytes)))
}

fn one_key(secrets: &Path, name: &str, with_password: bool, json: bool) -> Result<Exit> {
    if !aromba_catalog::name::is_file_stem(name) {
        let hint = "use letters, digits and `-`; the folder is --secrets";
        return Err(Error::new("bad-name", format!("`{name}` cannot be a key's name"), hint).usage());
    }
    let paths = ["key", "pub"].map(|ending| secrets.join(format!("{name}.{ending}")));
    require_absent(&paths)?;
    let (signer, file) = Signer::generate(&format!("key {name}"), with_password)?;
    let key = signer.public();
    files::make_folder(secrets, 0o700)?;
    durable::create(&paths[0], 0o600, file.as_bytes())?;
    durable::create(&paths[1], 0o644, public_file(key).as_bytes())?;
    if json {
        terminal::print_json(&json!({ "id": key.id(), "key": key }));
    } else {
        terminal::done("Made", format_args!("{} and {}, the key {}", paths[0].display(), paths[1].display(), key.id()));
        Page::default().line(key).print();
    }
    Ok(Exit::Done)
}

fn require_absent(paths: &[PathBuf]) -> Result<()> {
    let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) else { return Ok(()) };
    let hint = "keys are never overwritten: choose another place, or change keys with `aromba-publish rotate`";
    Err(Error::new("key-exists", format!("{} exists", path.display()), hint))
}

fn default_secrets() -> Result<PathBuf> {
    let config = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let config = config.or_else(|| Some(env::home_dir()?.join(".config")));
    config
        .map(|config| config.join("aromba-publish"))
        .ok_or_else(|| Error::new("no-home", "this user has no home folder", "give --secrets DIR"))
}
