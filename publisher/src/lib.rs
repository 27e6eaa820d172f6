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
mod scratch;
mod serve;
mod sources;
mod suspect;
mod trial;
mod withdrawn;

use std::process::ExitCode;

use aromba_io::{arguments, terminal};

use cli::{Cli, Command};

pub fn main() -> ExitCode {
    let Cli { command, json } = arguments::parse();
    let json = json || matches!(&command, Command::Lint(lint) if lint.format == lint::Format::Json);
    start_threads(&command);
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

/// One thread a core, this one among them; more if they will spend their time waiting for a web host.
fn start_threads(command: &Command) {
    const CONNECTIONS: usize = 12;
    let catalog = match command {
        Command::Build(args) => args.from.as_deref(),
        Command::Check(args) => Some(args.catalog.as_str()),
        Command::Lint(args) => args.against.as_deref(),
        _ => return,
    };
    let threads = if catalog.is_some_and(address::Address::is_web) { CONNECTIONS } else { 0 };
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global().expect("threads start");
}
