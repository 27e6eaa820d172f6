//! `secret set`.

use std::path::PathBuf;

use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result, limits, text};
use aromba_io::{files, terminal};
use serde_json::json;

use super::Context;
use crate::consent::secrets::ask;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give a skill one of the secrets that it declares
    #[command(after_help = "Example:\n  aromba-verify secret set github token")]
    Set {
        /// An installed skill
        skill: String,
        /// The secret's name, as `show` lists it
        name: String,
        /// Read it from this file instead of the terminal
        #[arg(long, value_name = "FILE")]
        from_file: Option<PathBuf>,
    },
}

pub fn run(context: &Context, Command::Set { skill, name, from_file }: Command) -> Result<Exit> {
    let store = context.store.lock()?;
    let secrets = store.installed(&skill)?.listing.manifest.secrets;
    let secret = secrets.iter().find(|secret| secret.name == name).ok_or_else(|| {
        let declared =
            if secrets.is_empty() { "none".into() } else { text::list(secrets.iter().map(|secret| &secret.name)) };
        Error::new("unknown-secret", format!("{skill} has no secret `{name}`"), format!("it declares {declared}"))
    })?;
    let value = match from_file {
        Some(path) => files::read_text(&path, limits::SECRET)?.trim().into(),
        None if terminal::is_attended() => ask(secret)?,
        None => {
            let message = "there is no terminal to ask for the secret";
            return Err(Error::new("needs-secret", message, "give it with --from-file FILE").needs_consent());
        }
    };
    if value.is_empty() {
        return Err(Error::new("secret-empty", "the secret is empty", "nothing was stored; try again"));
    }
    store.set_secret(&skill, secret, &value)?;
    terminal::done("Stored", format_args!("the secret {name} of {skill}"));
    context.done(&json!({ "skill": skill, "name": name, "changed": true }))
}
