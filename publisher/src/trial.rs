//! `try`: one chore or tool, through the real path from signature to cage, with nothing kept.

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use aromba_catalog::chore::{Chore, Color};
use aromba_catalog::error::Exit;
use aromba_catalog::{Digest, Error, Listing, Result, package, text};
use aromba_io::{PathContext, terminal};
use jiff::Timestamp;

use crate::build::{self, Output};
use crate::keys::{Chain, Signer, keygen};
use crate::lint::Report;
use crate::scratch::Scratch;
use crate::sources::{Draft, Sources};

const VERIFIER: &str = "aromba-verify";

/// Run a skill's chore or tool on this machine, in the real cage
///
/// It signs with throwaway keys and installs under a temporary prefix. What the chore writes or requests is real, and
/// cannot be undone. It needs aromba-verify, beside this program or on the PATH.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-publish try skills/git unsaved folders=/srv")]
pub struct Args {
    /// The skill's folder
    path: PathBuf,
    /// One of its chores or tools
    chore: String,
    /// The chore's parameters
    #[arg(value_name = "KEY=VALUE")]
    params: Vec<String>,
    /// The tool's arguments
    #[arg(long, value_name = "JSON", conflicts_with = "params")]
    args: Option<String>,
    /// Give the skill a secret from a file; may be repeated
    #[arg(long, value_name = "NAME=FILE", value_parser = parse_secret)]
    secret: Vec<(String, String)>,
    /// Run a yellow or red chore without asking
    #[arg(short, long)]
    yes: bool,
}

fn parse_secret(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, file)| (name.into(), file.into())).ok_or("write NAME=FILE")
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let sources = Sources::read(std::slice::from_ref(&args.path))?;
    if let Some(exit) = Report::of(&sources).gate(json) {
        return Ok(exit);
    }
    let [Draft { listing: Some(listing), files, .. }] = &sources.skills[..] else {
        return Err(Error::new("not-a-skill", format!("{} is not one skill", args.path.display()), "name its folder"));
    };
    let chore = choose(listing, args)?;
    let scratch = Scratch::new("aromba-try-")?;
    let server = Server { program: find_verifier()?, prefix: scratch.path().join("prefix") };
    server.install(scratch.path(), &sources, listing.name(), Digest::of(&package::pack(files)?))?;
    for (name, file) in &args.secret {
        server.quietly(["secret", "set", listing.name(), name, "--from-file", file])?;
    }

    let target = format!("{}/{}", listing.name(), args.chore);
    let mut command = server.command(json);
    if chore.is_none() {
        command.args(["tool", &target, "--args", args.args.as_deref().unwrap_or("{}")]);
    } else {
        if !args.params.is_empty() {
            server.quietly(["chore", "set", &target].into_iter().chain(args.params.iter().map(String::as_str)))?;
        }
        command.args(["run", &target, "--once", "--approve"]);
    }
    let code = command.status().at("run", &server.program)?.code();
    let known = [Exit::Done, Exit::Usage, Exit::NeedsConsent, Exit::Alerted];
    Ok(known.into_iter().find(|exit| code == Some(*exit as i32)).unwrap_or(Exit::Failed))
}

/// The chore, once its run is approved, or `None` for a tool.
fn choose<'a>(listing: &'a Listing, args: &Args) -> Result<Option<&'a Chore>> {
    let Some(chore) = listing.chore(&args.chore).filter(|_| args.args.is_none()) else {
        if listing.tool(&args.chore).is_some() && args.params.is_empty() {
            return Ok(None);
        }
        let chores = listing.chores.iter().map(|chore| format!("the chore {} (KEY=VALUE)", chore.name));
        let known =
            text::list(chores.chain(listing.tools.iter().map(|tool| format!("the tool {} (--args)", tool.name))));
        let hint = format!("it has {}", if known.is_empty() { "none" } else { &known });
        return Err(Error::new(
            "unknown-chore",
            format!("{listing} has no such chore or tool: `{}`", args.chore),
            hint,
        ));
    };
    let question = format!("{} is {}, and what it does here cannot be undone", chore.name, chore.color);
    if chore.color != Color::Green && !args.yes && !terminal::confirm(format_args!("{question}. Run it?")) {
        return Err(Error::new("needs-yes", question, "to run it, add --yes").needs_consent());
    }
    Ok(Some(chore))
}

fn find_verifier() -> Result<PathBuf> {
    let beside = env::current_exe().ok().map(|own| own.with_file_name(VERIFIER));
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).filter(|folder| folder.is_absolute()).map(|folder| folder.join(VERIFIER));
    beside.into_iter().chain(on_path).find(|program| program.is_file()).ok_or_else(|| {
        Error::new("no-verifier", format!("{VERIFIER} is neither beside this program nor on the PATH"), "install it")
    })
}

/// The verifier, under a prefix of its own.
struct Server {
    program: PathBuf,
    prefix: PathBuf,
}

impl Server {
    fn install(&self, scratch: &Path, sources: &Sources, name: &str, package: Digest) -> Result<()> {
        let [keys, secrets, catalog] = ["keys", "secrets", "catalog"].map(|name| scratch.join(name));
        let now = Timestamp::now();
        let (_, fingerprint) = keygen::found_catalog(&keys, &secrets, false, now)?;
        let signer = Signer::read(&secrets.join("release.key"))?;
        build::publish(sources, None, &Chain::read(&keys)?, &signer, Output::open(&catalog)?, now)?;

        let pin = secrets.join("pin");
        fs::write(&pin, &fingerprint.to_string().bytes().map(|byte| b'0' + byte % 10).collect::<Vec<u8>>()[..12])
            .at("write", &pin)?;
        let (catalog, pin) = (catalog.to_string_lossy(), pin.to_string_lossy());
        self.quietly(["init", &catalog, "--trust", &fingerprint.to_string()])?;
        self.quietly(["pin", "set", "--pin-file", &pin])?;
        self.quietly(["install", name, "--accept", &package.to_string(), "--pin-file", &pin])
    }

    fn command(&self, json: bool) -> Command {
        let mut command = Command::new(&self.program);
        command.arg("--prefix").arg(&self.prefix).args(json.then_some("--json")).stdin(Stdio::null());
        command
    }

    /// A step of the setting up. If the verifier refuses, its error is ours.
    fn quietly(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<()> {
        let output = self.command(true).args(args).output().at("run", &self.program)?;
        if output.status.success() {
            return Ok(());
        }
        let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        Err(serde_json::from_value(answer["error"].clone()).unwrap_or_else(|_| {
            let message = format!("{VERIFIER} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
            Error::new("verifier-failed", message, "install both programs from the same release")
        }))
    }
}
