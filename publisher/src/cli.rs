//! The command line. Each command's options are beside its code.

use clap::{Parser, Subcommand};
use jiff::Timestamp;

use crate::{build, keys, lint};

/// Lints, packs and signs Aromba skills, and publishes their catalog
#[derive(Parser)]
#[command(name = "aromba-publish", version, after_help = EXAMPLE)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result, or the error, as JSON
    #[arg(long, global = true, display_order = 900)]
    pub json: bool,
}

const EXAMPLE: &str = "Example:
  aromba-publish keygen --secrets ~/secrets
  aromba-publish new skills/hello
  aromba-publish build skills --sign-with ~/secrets/release.key --out dist/catalog --first-release
  aromba-publish serve dist/catalog";

#[derive(Subcommand)]
pub enum Command {
    New(crate::new::Args),
    Lint(lint::Args),
    Try(crate::trial::Args),
    /// List the commands that chores may ask and request
    #[command(after_help = "Example:\n  aromba-publish asks | grep systemctl")]
    Asks,
    Pin(crate::pin::Args),
    Keygen(keys::keygen::Args),
    Rotate(keys::rotate::Args),
    Build(build::Args),
    Check(crate::check::Args),
    Serve(crate::serve::Args),
    Import(crate::formats::import::Args),
    Export(crate::formats::export::Args),
    #[command(hide = true)]
    Generate(aromba_io::manual::Generate),
}

/// The option of every command that dates what it signs.
#[derive(clap::Args)]
pub struct Clock {
    /// Use this time, not the clock's: 2027-01-02T14:00:00Z, 2027-01-02, or seconds since 1970
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub now: Option<Timestamp>,
}

impl Clock {
    /// In whole seconds.
    pub fn now(&self) -> Timestamp {
        let now = self.now.unwrap_or_else(Timestamp::now);
        Timestamp::from_second(now.as_second()).unwrap_or(now)
    }
}

fn parse_time(text: &str) -> Result<Timestamp, String> {
    let time = match text.trim_start_matches('@').parse() {
        Ok(seconds) => Timestamp::from_second(seconds),
        Err(_) if text.contains(':') => text.parse(),
        Err(_) => format!("{text}T00:00:00Z").parse(),
    };
    let time = time.map_err(|error| error.to_string())?;
    if time < Timestamp::UNIX_EPOCH { Err("it is before 1970".into()) } else { Ok(time) }
}

pub fn days_after(time: Timestamp, days: u32) -> Timestamp {
    time.checked_add(jiff::SignedDuration::from_hours(24 * i64::from(days))).unwrap_or(Timestamp::MAX)
}
