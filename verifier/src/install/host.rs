//! Whether this server can take a skill: its release, its programs and its budget.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use aromba_catalog::{Error, Listing, Result, text, words};
use aromba_io::terminal;
use semver::Version;

use crate::caged;
use crate::store::config::Config;

/// The release to compare `min_aromba` with. One that does not parse, as a development build's, skips that check.
pub fn aromba_version(given: Option<&str>) -> Option<Version> {
    let given = given.unwrap_or(env!("CARGO_PKG_VERSION"));
    let version = given.strip_prefix('v').unwrap_or(given).parse().ok();
    if version.is_none() {
        terminal::warn(format_args!("`{given}` is not a version, so `min_aromba` is not checked"));
    }
    version
}

pub fn require_release(listing: &Listing, running: Option<&Version>) -> Result<()> {
    let wanted = &listing.manifest.min_aromba;
    match running.filter(|running| running.cmp_precedence(wanted).is_lt()) {
        Some(running) => {
            let message = format!("{listing} needs Aromba {wanted} or later (its min_aromba), and this is {running}");
            Err(Error::new("aromba-too-old", message, "upgrade Aromba, or name an older version with NAME@VERSION"))
        }
        None => Ok(()),
    }
}

pub fn require_programs(listing: &Listing, config: &Config) -> Result<()> {
    let is_met = |need: &&String| need.split('|').any(|program| find_program(program, config).is_some());
    let missing: Vec<String> =
        listing.manifest.needs.iter().filter(|need| !is_met(need)).map(|need| words::need(need)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let message = format!("{listing} needs {}, which this server does not have", text::list(missing));
    let hint = "install it; or, if it lies outside /usr, add its folder with `aromba-verify config toolchains FOLDER`";
    Err(Error::new("needs-missing", message, hint))
}

/// A program where a chore would find it. The caller's own `PATH` does not count, as no cage has it.
pub fn find_program(name: &str, config: &Config) -> Option<PathBuf> {
    let toolchains = config.toolchains.iter().map(|toolchain| caged::programs_of(toolchain));
    let is_program =
        |path: &Path| path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0);
    toolchains
        .chain(std::env::split_paths(caged::SEARCH_PATH))
        .map(|folder| folder.join(name))
        .find(|path| is_program(path))
}

/// `room_mb` is what the other skills leave of the budget.
pub fn require_room(listing: &Listing, room_mb: f64, config: &Config) -> Result<()> {
    let weight = listing.manifest.weight.disk_mb;
    // Sums of decimal fractions are a little off.
    if weight <= room_mb + 1e-9 {
        return Ok(());
    }
    let [weight, room] = [weight, room_mb.max(0.0)].map(text::megabytes);
    let message =
        format!("{listing} weighs {weight}, and {room} of the skills budget of {} MB is left", config.skills_budget_mb);
    Err(Error::new(
        "over-budget",
        message,
        "remove a skill, or raise it with `aromba-verify config skills_budget_mb MB`",
    ))
}
