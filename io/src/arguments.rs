//! The command line of either program.

use aromba_catalog::Error;
use aromba_catalog::error::Exit;

use crate::terminal;

/// Parses the arguments, or ends the process with help or a usage error. A caller that gave `--json` gets that as JSON.
pub fn parse<Cli: clap::Parser>() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        if !error.use_stderr() || !std::env::args_os().any(|argument| argument == "--json") {
            error.exit();
        }
        let told = error.to_string();
        let cause = told.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        terminal::finish(Err(Error::new("usage", cause, "see --help").usage()), true);
        std::process::exit(Exit::Usage as i32)
    })
}
