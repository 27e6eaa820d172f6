//! Turns a plan's entries into a tree that can be built without allocating.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CString, OsStr};
use std::iter::Peekable;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path};

use rustix::io::Errno;

use crate::{Access, Entry, Error, What};

/// Scratch folders hold one file for each this many bytes, since empty files take memory too.
const BYTES_PER_FILE: u64 = 4096;

pub struct Node {
    /// The whole path, for errors.
    pub at: CString,
    /// The path from the mount that holds this node.
    pub name: CString,
    pub kind: Kind,
    pub inner: Vec<Node>,
}

pub enum Kind {
    Host { source: CString, is_folder: bool, access: Access },
    Memory { options: Vec<(&'static str, CString)>, writable: bool },
    Blocked,
    File { bytes: Vec<u8>, mode: u32 },
    Folder,
    Link(CString),
    Inbox,
}

pub fn c_string(text: impl AsRef<OsStr>) -> Result<CString, Error> {
    CString::new(text.as_ref().as_bytes()).map_err(|cause| Error::new("pass on text that holds a NUL", cause))
}

/// The nodes below the cage's root. `may_chown` says whether covers can have the owners that they name.
pub fn arrange(entries: &[Entry], may_chown: bool) -> Result<Vec<Node>, Error> {
    let is_plain = |path: &Path| {
        path.has_root() && path.parent().is_some() && !path.components().any(|part| part == Component::ParentDir)
    };
    if let Some(entry) = entries.iter().find(|entry| !is_plain(&entry.at)) {
        return Err(Error::new(format!("place {}", entry.at.display()), Errno::INVAL));
    }
    // Paths sort by component, so each entry is followed by those below it.
    let sorted: BTreeMap<_, _> = entries.iter().map(|entry| (entry.at.as_path(), &entry.what)).collect();
    below(Path::new("/"), &What::Folder, &mut sorted.into_iter().peekable(), may_chown)
}

fn below<'a>(
    base: &Path,
    holder: &What,
    rest: &mut Peekable<impl Iterator<Item = (&'a Path, &'a What<'a>)>>,
    may_chown: bool,
) -> Result<Vec<Node>, Error> {
    let mut nodes = Vec::new();
    let mut folders = BTreeSet::new();
    while let Some((at, what)) = rest.next_if(|(at, _)| at.starts_with(base)) {
        let name = at.strip_prefix(base).unwrap_or(at);
        let node =
            |name: &Path, kind, inner| Ok::<_, Error>(Node { at: c_string(at)?, name: c_string(name)?, kind, inner });
        match holder {
            What::Host { source, access, .. } if is_shown_already(what, &source.join(name), *access) => continue,
            What::Host { .. } => {}
            What::Folder | What::Cover { .. } | What::Scratch { .. } => {
                let last = usize::from(!matches!(what, What::Folder));
                let missing: Vec<_> =
                    name.ancestors().skip(last).filter(|&up| up != "" && folders.insert(up)).collect();
                for folder in missing.into_iter().rev() {
                    nodes.push(node(folder, Kind::Folder, Vec::new())?);
                }
            }
            // Making something below a link would follow it, onto the host.
            _ => return Err(Error::new(format!("place {}", at.display()), Errno::NOTDIR)),
        }
        if !matches!(what, What::Folder) {
            nodes.push(node(name, kind(what, may_chown)?, below(at, what, rest, may_chown)?)?);
        }
    }
    Ok(nodes)
}

/// Inside a folder of the host nothing can be made, and what is there needs no second mount.
fn is_shown_already(what: &What, there: &Path, around: Access) -> bool {
    match what {
        What::Host { source, access, .. } => *access == Access::Read && around == Access::Read && source == there,
        What::Cover { .. } | What::Blocked | What::Scratch { .. } => false,
        What::File { .. } | What::Folder | What::Link(_) | What::Inbox => true,
    }
}

fn kind(what: &What, may_chown: bool) -> Result<Kind, Error> {
    let memory = |options: &[(&'static str, String)], writable| {
        let options = options.iter().map(|(key, value)| Ok((*key, c_string(value)?))).collect::<Result<_, Error>>()?;
        Ok::<_, Error>(Kind::Memory { options, writable })
    };
    Ok(match *what {
        What::Host { ref source, is_folder, access } => Kind::Host { source: c_string(source)?, is_folder, access },
        What::Cover { mode, uid, gid } => {
            let options = [("mode", format!("{mode:o}")), ("uid", uid.to_string()), ("gid", gid.to_string())];
            memory(if may_chown { &options } else { &options[..1] }, false)?
        }
        What::Scratch { bytes } => {
            memory(&[("size", bytes.to_string()), ("nr_inodes", bytes.div_ceil(BYTES_PER_FILE).to_string())], true)?
        }
        What::Blocked => Kind::Blocked,
        What::File { bytes, mode } => Kind::File { bytes: bytes.into(), mode },
        What::Folder => Kind::Folder,
        What::Link(ref target) => Kind::Link(c_string(target)?),
        What::Inbox => Kind::Inbox,
    })
}
