use std::process::ExitCode;

use aromba_io::terminal;
use aromba_verify::cli::Cli;
use clap::Parser;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let json = cli.json;
    terminal::finish(cli.run(), json)
}
