//! Reads one skill's folder into the files that would be packed.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use aromba_catalog::check::Problem;
use aromba_catalog::package::{self, Files};
use aromba_catalog::{Result, limits, manifest, text};
use aromba_io::{PathContext, files};

use super::SHARED;

/// Gives the files, what could not be taken, and whether the reading went to the end.
pub fn read(folder: &Path, community: bool) -> Result<(Files, Vec<Problem>, bool)> {
    let (mut files, mut problems, mut total) = (Files::new(), Vec::new(), 0);
    let mut unread = vec![String::new()];
    while let Some(prefix) = unread.pop() {
        for entry in fs::read_dir(folder.join(&prefix)).at("list", folder.join(&prefix))? {
            let entry = entry.at("list", folder)?;
            let (name, kind) = (entry.file_name(), entry.file_type().at("read", entry.path())?);
            let path = format!("{prefix}{}", name.to_string_lossy());
            let place = if is_litter(&name.to_string_lossy()) || path == "tests" {
                continue;
            } else if kind.is_dir() {
                unread.push(path + "/");
                continue;
            } else if kind.is_symlink() {
                shared_script(folder, &path, community)
            } else if kind.is_file() {
                Ok(entry.path())
            } else {
                Err(Problem::error("special-file", &path, "it is neither a file nor a folder", "remove it"))
            };
            let Ok(place) = place.map_err(|problem| problems.push(problem)) else { continue };
            let limit = if path == manifest::FILE { limits::MANIFEST } else { limits::UNPACKED };
            let taken = files::read(&place, limit).and_then(|bytes| {
                total += bytes.len() as u64;
                package::check_totals(files.len() + 1, total).map(|()| bytes)
            });
            match taken {
                Ok(bytes) => drop(files.insert(path.clone(), as_packed(&path, bytes))),
                Err(error) => return Ok((files, vec![Problem::from_error(&path, error)], false)),
            }
        }
    }
    problems.sort_by(|a, b| a.file.cmp(&b.file));
    Ok((files, problems, true))
}

/// Libraries that would fail only once a server runs the script that reads them.
pub fn broken_libraries(files: &Files) -> Vec<Problem> {
    const READS: &str = "$AROMBA_SKILL/lib/";
    let mut problems = Vec::new();
    let scripts = files.iter().filter(|(path, _)| path.ends_with(".sh"));
    for (path, script) in scripts.filter_map(|(path, bytes)| Some((path, str::from_utf8(bytes).ok()?))) {
        if script.starts_with("../") && Path::new(script).parent().is_some_and(|folder| folder.ends_with(SHARED)) {
            let message = format!("`{path}` holds a link's target, as git writes it where links are turned off");
            problems.push(Problem::error("link", path, message, "clone again with `git clone -c core.symlinks=true`"));
        }
        let missing = script.match_indices(READS).filter_map(|(at, _)| {
            let rest = &script[at + READS.len()..];
            let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next()?;
            let library = format!("lib/{name}");
            (name.ends_with(".sh") && !files.contains_key(&library)).then(|| {
                let (message, fix) =
                    (format!("the skill has no `{library}`"), format!("add it, or a link into {SHARED}/"));
                Problem::warning("missing-library", path, message, fix).at(at..at + READS.len() + name.len())
            })
        });
        problems.extend(missing.take(limits::WARNINGS_PER_RULE));
    }
    problems
}

/// Only a skill near the limit is packed to find out.
pub fn too_large_to_pack(files: &Files) -> Option<Problem> {
    let size: usize = files.values().map(Vec::len).sum();
    let error = (size as u64 > limits::PACKAGE.bytes / 2).then(|| package::pack(files).err())??;
    Some(Problem::from_error(manifest::FILE, error))
}

/// What editors, file managers and git leave behind.
fn is_litter(name: &str) -> bool {
    const NAMES: &[&str] = &[
        ".DS_Store",
        ".git",
        ".gitattributes",
        ".gitignore",
        ".gitkeep",
        ".idea",
        ".vscode",
        "Thumbs.db",
        "desktop.ini",
    ];
    NAMES.contains(&name)
        || name.ends_with('~')
        || name.starts_with("._")
        || name.starts_with(".#")
        || (name.starts_with('#') && name.ends_with('#'))
        || (name.starts_with('.') && (name.ends_with(".swp") || name.ends_with(".swo")))
}

/// The one kind of link that is followed. Any other could publish a file that was never meant to be.
fn shared_script(folder: &Path, path: &str, community: bool) -> Result<PathBuf, Problem> {
    let up = if community { "../../.." } else { "../.." };
    let (link, shared) = (folder.join(path), Path::new(up).join(SHARED));
    let target = fs::read_link(&link).unwrap_or_default();
    let is_script =
        |path: &Path, folder: &Path| path.parent() == Some(folder) && path.extension() == Some("sh".as_ref());
    if !is_script(Path::new(path), Path::new("lib")) || !is_script(&target, &shared) {
        let fix = format!("put the file itself here; the only link allowed is lib/NAME.sh -> {up}/{SHARED}/NAME.sh");
        return Err(Problem::error("link", path, format!("`{path}` is a link to `{}`", target.display()), fix));
    }
    let place = folder.join("lib").join(&target);
    if folder.join("lib").join(shared).is_symlink() || !place.symlink_metadata().is_ok_and(|found| found.is_file()) {
        let message = format!("`{path}` leads to `{}`, which is missing or itself a link", target.display());
        return Err(Problem::error("link", path, message, format!("put the script itself in {SHARED}/")));
    }
    Ok(place)
}

/// A checkout with byte-order marks or CRLF gives the same package. Scripts are left as they are, for lint to judge.
fn as_packed(path: &str, bytes: Vec<u8>) -> Vec<u8> {
    match str::from_utf8(&bytes).ok().filter(|_| !path.ends_with(".sh")).map(text::tidy) {
        Some(Cow::Borrowed(tidied)) if tidied.len() == bytes.len() => bytes,
        Some(tidied) => tidied.into_owned().into(),
        None => bytes,
    }
}
