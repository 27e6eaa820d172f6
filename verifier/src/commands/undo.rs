//! `undo`.

use aromba_catalog::error::Exit;
use aromba_catalog::{Result, text};
use aromba_io::terminal;

use super::Context;
use crate::receipts::{Id, page};
use crate::runs;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify undo 20270102T031500-4f2a9c")]
pub struct Args {
    /// The id of a red run's receipt, or of an earlier undo's
    receipt: Id,
    /// Repeat the run's restarts without asking
    #[arg(short, long)]
    yes: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let may_restart = |units: &[String]| {
        let question = format!("The run restarted {}. Do so again, with the old files?", text::list(units));
        let yes = args.yes || terminal::confirm(question);
        if !yes {
            terminal::hint(format_args!("to load the old files, run `systemctl restart {}`", units.join(" ")));
        }
        yes
    };
    let receipt = runs::undo::undo(&context.store, &args.receipt, may_restart)?;
    context.answer(&receipt, |text| page::whole(text, &receipt)).map(|_| receipt.exit())
}
