//! Lints, packs and signs Aromba skills, and publishes their catalog.

mod address;
mod asks;
mod build;
mod check;
mod cli;
mod formats;
mod keys;
mod lint;
mod new;
mod pin;
mod published;
mod schema;
mod serve;
mod sources;
mod suspect;
mod trial;
mod withdrawn;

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
        Command::Check(args) => check::run(&args, json),
        Command::Serve(args) => serve::run(&args, json),
        Command::New(args) => new::run(&args, json),
        Command::Try(args) => trial::run(&args, json),
        Command::Asks => Ok(asks::run(json)),
        Command::Pin(args) => pin::run(&args, json),
        Command::Import(args) => formats::import::run(&args, json),
        Command::Export(args) => formats::export::run(&args, json),
        Command::Generate(generate) => generate.run::<Cli>(),
    };
    terminal::finish(result, json)
}
