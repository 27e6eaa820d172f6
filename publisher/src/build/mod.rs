//! `build`: lint, pack, sign, verify, render, and then replace the index.

mod dropped;
mod history;
mod output;
mod publish;
mod release;
mod site;

use std::path::PathBuf;

use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Listing, Result};
use aromba_io::terminal;

use crate::cli::Clock;
use crate::keys::{self, Chain, Signer};
use crate::lint::Report;
use crate::sources::{Sources, parse_base_url};
use crate::withdrawn;
pub use output::Output;
pub use publish::publish;

/// Lint, pack and sign a folder of skills, and render its catalog
///
/// Earlier releases come from what --out holds, or from --from. Every build moves the expiry on, and leaves
/// unchanged files alone. In CI, put the key file's text in AROMBA_RELEASE_KEY and its password in AROMBA_KEY_PASSWORD.
#[derive(clap::Args)]
#[command(after_help = "Example:
  aromba-publish build skills --sign-with ~/secrets/release.key --out dist/catalog --first-release
  aromba-publish build skills --out dist/catalog --from https://aro.mba/skills/")]
pub struct Args {
    /// The folder of skills
    #[arg(value_name = "SKILLS")]
    pub skills: PathBuf,
    /// The keys folder
    #[arg(long, value_name = "DIR", default_value = "keys")]
    pub keys: PathBuf,
    /// The secret release key [default: the text in AROMBA_RELEASE_KEY]
    #[arg(long, value_name = "FILE")]
    pub sign_with: Option<PathBuf>,
    /// The folder to write the catalog to
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Take earlier releases from this catalog, an address or a folder
    #[arg(long, value_name = "CATALOG")]
    pub from: Option<String>,
    /// Go on if nothing was published yet
    #[arg(long)]
    pub first_release: bool,
    /// Vouch for the index at --from, when the key that signed it has since been retired
    #[arg(long, value_name = "SHA256", env = "AROMBA_ACCEPT_INDEX")]
    pub accept_index: Option<String>,
    /// The address that the catalog will have, in place of the one in catalog.toml
    #[arg(long, value_name = "URL", value_parser = parse_base_url)]
    pub base_url: Option<String>,
    #[command(flatten)]
    pub clock: Clock,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let chain = Chain::read(&args.keys)?;
    args.sign_with.iter().try_for_each(|key| keys::require_outside(key, &args.out))?;
    keys::require_outside(&args.skills, &args.out)
        .map_err(|error| Error::new("out-holds-sources", error.message, "give --out a folder of its own"))?;
    let output = Output::open(&args.out)?;
    let (published, sources) = rayon::join(
        || history::read(args, &chain),
        || Sources::read_without_suspicion(std::slice::from_ref(&args.skills)),
    );
    let (published, mut sources) = (published?, sources?);
    published.iter().try_for_each(|published| published.judge(&mut sources))?;
    // A published version can no longer change, and was warned of when it was new.
    let is_new =
        |listing: &Listing| published.as_ref().and_then(|all| all.skills.get(listing.name())?.find(listing)).is_none();
    sources.warn_of_suspect_text(is_new);
    withdrawn::judge(&mut sources, published.as_ref());
    if args.base_url.is_some() {
        sources.settings.base_url = args.base_url.clone();
    }
    let report = Report::of(&sources);
    if let Some(exit) = report.gate(json) {
        return Ok(exit);
    }
    dropped::require_right_folder(&args.skills, &sources, published.as_ref())?;
    let signer = Signer::for_release(args.sign_with.as_deref())?;
    let built = publish(&sources, published.as_ref(), &chain, &signer, output, args.clock.now())?;
    if json {
        let mut document = serde_json::json!(built);
        document["problems"] = report.problems();
        terminal::print_json(&document);
    } else {
        built.tell(&args.out);
    }
    // The process is about to end, which frees a large catalog sooner than dropping it piece by piece.
    std::mem::forget((sources, published));
    Ok(Exit::Done)
}
