//! `lint`: every problem of some skills at once.

mod report;

pub use report::{Format, Report};

use std::path::{Path, PathBuf};

use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result};

use crate::sources::Sources;

/// Find every problem of a skill, or of a folder of skills
#[derive(clap::Args)]
#[command(after_help = "Example:
  aromba-publish lint skills/nginx
  aromba-publish lint skills --against https://aro.mba/skills/ --format github")]
pub struct Args {
    /// Skills, or folders of skills [default: skills, or else this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the problems
    #[arg(long, value_enum, default_value = "human")]
    pub format: Format,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let default = [PathBuf::from(if Path::new("skills").is_dir() { "skills" } else { "." })];
    let paths = if args.paths.is_empty() { &default[..] } else { &args.paths };
    let sources = Sources::read(paths)?;
    if sources.drafts().next().is_none() {
        let message = format!("there is no skill in {}", paths[0].display());
        return Err(Error::new("no-skills", message, "name a skill's folder, or make one with `aromba-publish new`"));
    }
    Ok(Report::of(&sources).conclude(if json { Format::Json } else { args.format }))
}
