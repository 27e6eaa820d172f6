//! Lints, packs and signs Aromba skills, and publishes their catalog.

mod address;
mod build;
mod cli;
mod keys;
mod lint;
mod published;
mod sources;

use std::process::ExitCode;

use aromba_io::terminal;
use clap::Parser;

use cli::{Cli, Command};

pub fn main() -> ExitCode {
    let Cli { command, json } = Cli::parse();
    let json = json || matches!(&command, Command::Lint(lint) if lint.format == lint::Format::Json);
    let result = match command {
        Command::Keygen(args) => keys::keygen::run(&args, json),
        Command::Rotate(args) => keys::rotate::run(&args, json),
        Command::Lint(args) => lint::run(&args, json),
        Command::Build(args) => build::run(&args, json),
    };
    terminal::finish(result, json)
}
