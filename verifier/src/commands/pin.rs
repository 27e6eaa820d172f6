//! `pin set`.

use std::path::PathBuf;

use aromba_catalog::Result;
use aromba_catalog::error::Exit;
use aromba_io::terminal;
use serde_json::json;

use super::Context;
use crate::consent::pin::NewPin;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Choose the PIN, or a new one
    #[command(after_help = "Example:\n  aromba-verify pin set")]
    Set {
        /// Read it from this file instead of the terminal
        #[arg(long, value_name = "FILE")]
        pin_file: Option<PathBuf>,
    },
}

pub fn run(context: &Context, Command::Set { pin_file }: Command) -> Result<Exit> {
    let pin = NewPin::choose(pin_file.as_deref())?;
    context.store.create()?;
    pin.set(&context.store)?;
    terminal::done("Set", "the PIN");
    context.done(&json!({ "changed": true }))
}
