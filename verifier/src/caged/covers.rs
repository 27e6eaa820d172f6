//! The entries that show a view's places, and hide what must stay hidden inside them.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use aromba_cage::{Access, Entry, What};

use super::{Place, Sight, View, Why};

/// A larger folder is not rebuilt entry by entry, as each costs a mount.
const MOST_ENTRIES_REBUILT: usize = 1000;

/// In the order in which they override each other.
pub fn entries(view: &View) -> Vec<Entry<'static>> {
    let links = view.admitted.links.iter().chain(view.target.iter().flat_map(|target| &target.links));
    let links = links.map(|link| Entry::new(&link.at, What::Link(link.target.clone())));
    let places = [(&view.read, Access::Read), (&view.write, Access::Write)].into_iter().flat_map(|(places, access)| {
        places.iter().map(move |(path, &place)| Entry::host(path, place != Place::File, access))
    });

    let (mut shown, mut covers, mut rebuilt) = (Vec::new(), Vec::new(), BTreeSet::new());
    for (path, &why) in &view.hidden {
        let Some(is_folder) = needs_cover(path, why) else { continue };
        let parent = path.parent().unwrap_or(path);
        let around = view.sight_of_real(parent);
        if is_folder {
            covers.push(Entry::new(path, What::Cover { mode: 0o755, uid: 0, gid: 0 }));
        } else if rebuilt.contains(parent) {
            continue;
        } else if let Some((cover, kept)) =
            matches!(around, Sight::Readable(_)).then(|| rebuild(parent, view)).flatten()
        {
            rebuilt.insert(parent);
            covers.push(cover);
            shown.extend(kept);
        } else {
            covers.push(Entry::new(path, What::Blocked));
        }
    }
    let pins = covers.iter().map(|cover| &cover.at).chain(view.read.keys()).flat_map(|guarded| pins(guarded, view));
    shown.extend(pins);
    links.chain(shown).chain(places).chain(covers).collect()
}

/// Mount points cannot be renamed. With one at each folder above a guarded path, the program cannot move that path aside
/// and forge its own.
fn pins(guarded: &Path, view: &View) -> Vec<Entry<'static>> {
    let parent = guarded.parent().unwrap_or(guarded);
    let Sight::Writable(place) = view.sight_of_real(parent) else { return Vec::new() };
    parent
        .ancestors()
        .take_while(|above| *above != place)
        .map(|above| Entry::host(above, true, Access::Write))
        .collect()
}

/// Whether a hidden path is a folder, if anything must stand over it. A refused link leads nowhere by itself.
fn needs_cover(path: &Path, why: Why) -> Option<bool> {
    let is_real = fs::canonicalize(path).is_ok_and(|real| real == path);
    (is_real && why != Why::NotWritable).then(|| path.is_dir())
}

/// A mask over a file vanishes when the host replaces that file, as `passwd` does to /etc/shadow. So the folder is made
/// anew, from the entries that may be seen.
fn rebuild(folder: &Path, view: &View) -> Option<(Entry<'static>, Vec<Entry<'static>>)> {
    let own = folder.metadata().ok()?;
    let inside: Vec<_> = fs::read_dir(folder).ok()?.flatten().take(MOST_ENTRIES_REBUILT + 1).collect();
    let keep = |entry: &fs::DirEntry| {
        let (path, kind) = (entry.path(), entry.file_type().ok()?);
        if kind.is_symlink() {
            return Some(Entry::new(&path, What::Link(fs::read_link(&path).ok()?)));
        }
        let is_shown = !view.hidden.contains_key(&path) && (kind.is_dir() || kind.is_file());
        is_shown.then(|| Entry::host(path, kind.is_dir(), Access::Read))
    };
    let cover = Entry::new(folder, What::Cover { mode: own.mode() & 0o777, uid: own.uid(), gid: own.gid() });
    (inside.len() <= MOST_ENTRIES_REBUILT).then(|| (cover, inside.iter().filter_map(keep).collect()))
}
