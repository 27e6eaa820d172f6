//! `lint`: every problem of some skills at once.

mod against;
mod finding;
mod report;

pub use report::{Format, Report};

use std::path::{Path, PathBuf};

use aromba_catalog::error::Exit;
use aromba_catalog::{Digest, Error, Result};

use crate::sources::Sources;
use crate::withdrawn;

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
    /// Compare with this published catalog, for changed versions and widened permissions
    #[arg(long, value_name = "CATALOG")]
    pub against: Option<String>,
    /// The fingerprint that it must have
    #[arg(long, value_name = "FINGERPRINT", requires = "against")]
    trust: Option<Digest>,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let default = [PathBuf::from(if Path::new("skills").is_dir() { "skills" } else { "." })];
    let paths = if args.paths.is_empty() { &default[..] } else { &args.paths };
    let published = args.against.as_deref().map(|catalog| against::read(catalog, args.trust)).transpose()?;
    let mut sources = Sources::read(paths)?;
    if sources.drafts().next().is_none() {
        let message = format!("there is no skill in {}", paths[0].display());
        return Err(Error::new("no-skills", message, "name a skill's folder, or make one with `aromba-publish new`"));
    }
    let mut differences = None;
    if let Some(published) = &published {
        published.judge(&mut sources)?;
        withdrawn::judge(&mut sources, Some(published));
        differences = Some(against::compare(published, &mut sources));
    }
    let report = Report { differences, ..Report::of(&sources) };
    if args.format == Format::Github {
        report.add_to_job_summary()?;
    }
    Ok(report.conclude(if json { Format::Json } else { args.format }))
}
