//! `chore`: what runs, when, and with which parameters.

mod list;
mod set;
mod switch;

use aromba_catalog::Result;
use aromba_catalog::error::Exit;

use super::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List chores, with their colors, schedules and last runs
    List(list::Args),
    /// Let chores run on their schedule
    On(switch::OnArgs),
    /// Stop chores, and drop their open alerts
    Off(switch::OffArgs),
    /// Set a chore's parameters, schedule or timeout
    Set(set::Args),
}

pub fn run(context: &Context, command: Command) -> Result<Exit> {
    match command {
        Command::List(args) => list::run(context, args),
        Command::On(args) => switch::on(context, args),
        Command::Off(args) => switch::off(context, args),
        Command::Set(args) => set::run(context, args),
    }
}
