use std::process::ExitCode;

use aromba_io::{arguments, terminal};
use aromba_verify::cli::Cli;

fn main() -> ExitCode {
    let cli: Cli = arguments::parse();
    let json = cli.json;
    terminal::finish(cli.run(), json)
}
