//! The command line of either program.

use aromba_catalog::Error;
use aromba_catalog::error::Exit;

use crate::terminal;

/// Parses the arguments, or ends the process with help or a usage error. A caller that gave `--json` gets that as JSON.
pub fn parse<Cli: clap::Parser>() -> Cli {
    parse_quickly().map_or_else(Cli::try_parse, Ok).unwrap_or_else(|error| {
        if !error.use_stderr() || !std::env::args_os().any(|argument| argument == "--json") {
            error.exit();
        }
        let told = error.to_string();
        let cause = told.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        terminal::finish(Err(Error::new("usage", cause, "see --help").usage()), true);
        std::process::exit(Exit::Usage as i32)
    })
}

/// Tries a parser that knows only the command that seems to be named, as setting up all the others takes longer.
fn parse_quickly<Cli: clap::Parser>() -> Option<Cli> {
    let whole = Cli::command();
    let named = std::env::args_os().skip(1).find_map(|argument| whole.find_subcommand(argument))?;
    let narrow = clap::Command::default().args(whole.get_arguments().cloned()).subcommand(named.clone());
    Cli::from_arg_matches_mut(&mut narrow.try_get_matches().ok()?).ok()
}
