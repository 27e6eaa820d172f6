use std::process::ExitCode;

use aromba_io::terminal;
use aromba_verify::cli::Cli;

fn main() -> ExitCode {
    let cli = Cli::of_arguments();
    let json = cli.json;
    terminal::finish(cli.run(), json)
}
