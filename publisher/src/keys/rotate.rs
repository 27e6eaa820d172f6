//! `rotate`: the next root, signed at once or holder by holder.

use std::path::{Path, PathBuf};

use aromba_catalog::error::Exit;
use aromba_catalog::trust::{PublicKey, Role, Root, TrustedRoot, parse_document, root_path, root_signature_path};
use aromba_catalog::{Error, Result, limits, text};
use aromba_io::folder::FolderSource;
use aromba_io::lock::{Lock, Sharing};
use aromba_io::terminal::{self, Page};
use aromba_io::{durable, files};
use serde_json::json;

use super::next_root::{self, Changes};
use super::{Chain, RELEASE_PUBLIC, Signer, public_file, root_bytes};
use crate::cli::Clock;

/// Write the next root: add or retire keys, change the threshold, renew the expiry
///
/// A root needs the threshold of the root before it, and its own. Until it has both it waits in DIR/pending/, and
/// each further holder runs `rotate --sign-with FILE` with no changes. To abandon it, delete that folder.
#[derive(clap::Args)]
#[command(after_help = "Example:
  aromba-publish keygen --secrets ~/secrets --only release-2
  aromba-publish rotate --sign-with ~/secrets/root.key --add-release-key ~/secrets/release-2.pub
  aromba-publish rotate --sign-with ~/secrets/root.key --retire-release-key 8C3E1F0A5B7D9246")]
pub struct Args {
    /// The keys folder
    #[arg(long, value_name = "DIR", default_value = "keys")]
    keys: PathBuf,
    /// A secret root key; may be repeated
    #[arg(long, value_name = "FILE", required = true)]
    sign_with: Vec<PathBuf>,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    clock: Clock,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let _lock = args.keys.is_dir().then(|| Lock::wait(&args.keys, Sharing::Exclusive)).transpose()?;
    let chain = Chain::read(&args.keys)?;
    let (current, pending) = (chain.newest(), chain.pending());
    let version = current.document().version + 1;

    let waiting = files::read_if_found(&pending.join(root_path(version)), limits::ROOT)?;
    if waiting.is_some() && args.changes != Changes::default() {
        let message = format!("root {version} is waiting for signatures in {}", pending.display());
        return Err(Error::new("root-pending", message, "sign it as it is, or delete that folder to abandon it"));
    }
    let draft = || args.changes.apply(current, args.clock.now()).map(|next| root_bytes(&next));
    let bytes = waiting.map_or_else(draft, Ok)?;
    let next = parse_document(root_path(version), &bytes, current.document().format, |root: &Root| root.format)?;
    let changes = next_root::describe(current.document(), &next);
    if !json {
        Page::default().line(format_args!("Root {version}:")).block(2, &changes.join("\n")).say();
    }

    let holders = [&current.document().root_keys[..], &next.root_keys].concat();
    let signers: Vec<Signer> = args.sign_with.iter().map(|path| holder(path, &holders)).collect::<Result<_>>()?;
    files::make_folder(&pending.join("root"), 0o755)?;
    durable::replace(&pending.join(root_path(version)), 0o644, &bytes)?;
    for signer in &signers {
        let path = pending.join(root_signature_path(version, signer.public()));
        durable::replace(&path, 0o644, signer.sign(&bytes, Role::Root(version)).as_bytes())?;
    }
    let lacking = complete(&args.keys, &pending, current, &next, &holders)?;

    if json {
        terminal::print_json(&json!({ "root": next, "changes": changes, "complete": lacking.is_none() }));
    } else if let Some(lacking) = lacking {
        let unsigned = holders.iter().filter(|key| !pending.join(root_signature_path(version, key)).exists());
        let unsigned: std::collections::BTreeSet<String> = unsigned.map(PublicKey::id).collect();
        terminal::warn(format_args!("not yet in force: {lacking}"));
        terminal::hint(format_args!("run `rotate --sign-with FILE` again; still to sign: {}", text::list(unsigned)));
    } else {
        terminal::done("Wrote", args.keys.join(root_path(version)).display());
        terminal::hint("commit the keys folder; the next build publishes it");
    }
    Ok(Exit::Done)
}

fn holder(path: &Path, holders: &[PublicKey]) -> Result<Signer> {
    let signer = Signer::read(path)?;
    if holders.contains(signer.public()) {
        return Ok(signer);
    }
    let message = format!("{} is the key {}, which is no root key", path.display(), signer.public().id());
    Err(Error::new("not-a-root-key", message, "sign with a root key of the newest root, or of the next"))
}

/// Moves the pending root into the chain if a client would take it. If not, says what it lacks.
fn complete(
    keys: &Path,
    pending: &Path,
    current: &TrustedRoot,
    next: &Root,
    holders: &[PublicKey],
) -> Result<Option<String>> {
    match current.next(&mut FolderSource(pending.into())) {
        Err(error) if error.code == "root-threshold" => return Ok(Some(error.message)),
        other => other?,
    };
    if let Some(newest) = next.release_keys.last() {
        durable::replace(&keys.join(RELEASE_PUBLIC), 0o644, public_file(newest).as_bytes())?;
    }
    for path in holders.iter().map(|key| root_signature_path(next.version, key)).chain([root_path(next.version)]) {
        if let Some(bytes) = files::read_if_found(&pending.join(&path), limits::ROOT)? {
            durable::replace(&keys.join(path), 0o644, &bytes)?;
        }
    }
    files::remove(pending).map(|()| None)
}
