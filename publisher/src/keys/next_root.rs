//! How one root differs from the one before.

use std::path::Path;

use aromba_catalog::trust::{PublicKey, Root, TrustedRoot};
use aromba_catalog::{Error, Result, limits, text};
use aromba_io::files;
use jiff::Timestamp;

use super::ROOT_DAYS;
use crate::cli::days_after;

#[derive(clap::Args, Default, PartialEq)]
pub struct Changes {
    /// Trust this key to sign releases: a .pub file, or the key's line
    #[arg(long, value_name = "KEY")]
    add_release_key: Vec<String>,
    /// Stop trusting this release key: its id, .pub file or line
    #[arg(long, value_name = "KEY")]
    retire_release_key: Vec<String>,
    /// Trust this key to sign roots
    #[arg(long, value_name = "KEY")]
    add_root_key: Vec<String>,
    /// Stop trusting this root key
    #[arg(long, value_name = "KEY")]
    retire_root_key: Vec<String>,
    /// How many root keys must sign a root
    #[arg(long, value_name = "N")]
    threshold: Option<usize>,
    /// How long the new root lasts [default: 730]
    #[arg(long, value_name = "DAYS", value_parser = clap::value_parser!(u32).range(1..))]
    valid_days: Option<u32>,
}

impl Changes {
    pub fn apply(&self, current: &TrustedRoot, now: Timestamp) -> Result<Root> {
        let old = current.document();
        // Servers forget the serial that a retired key signed, so the root must keep older indexes out.
        let floor = if self.retire_release_key.is_empty() { 0 } else { now.as_second().unsigned_abs() };
        let next = Root {
            format: old.format,
            version: old.version + 1,
            previous: Some(current.sha256()),
            published: now,
            expires: days_after(now, self.valid_days.unwrap_or(ROOT_DAYS)),
            threshold: self.threshold.unwrap_or(old.threshold),
            root_keys: changed(&old.root_keys, &self.add_root_key, &self.retire_root_key, "root")?,
            release_keys: changed(&old.release_keys, &self.add_release_key, &self.retire_release_key, "release")?,
            min_serial: old.min_serial.max(floor),
        };
        if let Some(key) = next.release_keys.iter().find(|key| next.root_keys.contains(key)) {
            let message = format!("the key {} would sign both roots and releases", key.id());
            return Err(Error::new("key-in-two-roles", message, "make another with `keygen --only NAME`"));
        }
        if !(1..=next.root_keys.len()).contains(&next.threshold) {
            let keys = text::count(next.root_keys.len(), "root key");
            let message = format!("a threshold of {} cannot be used with {keys}", next.threshold);
            return Err(Error::new("bad-threshold", message, "choose one from 1 to the number of root keys"));
        }
        Ok(next)
    }
}

fn changed(old: &[PublicKey], add: &[String], retire: &[String], role: &str) -> Result<Vec<PublicKey>> {
    let mut keys = old.to_vec();
    for given in add {
        let key = read_public(given)?;
        // Signature files are named by id, so two keys may not share one.
        if keys.iter().any(|known| *known == key || known.id() == key.id()) {
            return Err(Error::new("key-known", format!("{} is a {role} key already", key.id()), "leave it out"));
        }
        keys.push(key);
    }
    for given in retire {
        // Minisign prints ids without their leading zeros.
        let id = format!("{:0>16}", given.to_ascii_uppercase());
        let is_id = id.len() == 16 && id.bytes().all(|b| b.is_ascii_hexdigit());
        let key = if is_id { old.iter().find(|key| key.id() == id).cloned() } else { Some(read_public(given)?) };
        let key = key.filter(|key| old.contains(key)).ok_or_else(|| {
            let hint = format!("the {role} keys: {}", text::list(old.iter().map(PublicKey::id)));
            Error::new("key-unknown", format!("{given} is no {role} key"), hint)
        })?;
        keys.retain(|kept| *kept != key);
    }
    if keys.is_empty() {
        let hint = format!("give --add-{role}-key too");
        return Err(Error::new("last-key", format!("no {role} key would be left"), hint));
    }
    Ok(keys)
}

fn read_public(given: &str) -> Result<PublicKey> {
    given.parse().or_else(|_| {
        let unusable = |fault| Error::new("bad-key", format!("{given} is {fault}"), "give the `.pub` file");
        files::read_text(Path::new(given), limits::KEY)?.parse().map_err(unusable)
    })
}

/// What a holder agrees to by signing, a line each.
pub fn describe(old: &Root, new: &Root) -> Vec<String> {
    let mut lines = Vec::new();
    for (role, is_added, key) in new.keys_changed_since(old) {
        lines.push(format!("{} {role} key {} {key}", if is_added { '+' } else { '-' }, key.id()));
    }
    if old.threshold != new.threshold {
        lines.push(format!("~ threshold {}, was {}", new.threshold, old.threshold));
    }
    if old.min_serial != new.min_serial {
        lines.push(format!("~ lowest serial {}, was {}", new.min_serial, old.min_serial));
    }
    lines.push(format!("~ expires {}, was {}", new.expires, old.expires));
    lines
}
