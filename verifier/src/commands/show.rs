//! `show`: the offer.

use aromba_catalog::Result;
use aromba_catalog::error::Exit;

use super::Context;
use crate::browse;
use crate::install::Wanted;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify show nginx")]
pub struct Args {
    #[arg(value_name = "NAME[@VERSION]")]
    skill: Wanted,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let index = browse::stored_index(&context.store)?;
    let release = args.skill.resolve(&index, &mut *context.store.config()?.source())?;
    let (data, offer) = browse::describe(&context.store, &index, &release)?;
    context.answer(&data, |page| *page = offer)
}
