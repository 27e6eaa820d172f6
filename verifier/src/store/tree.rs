//! An installed skill's files on disk, and how they compare with its record.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use aromba_catalog::package::{self, Files};
use aromba_catalog::{Digest, Error, Result, limits};
use aromba_io::{PathContext, durable, files};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use serde::Serialize;
use walkdir::WalkDir;

use super::Record;

pub const CHANGED: &str = "file-changed";

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub path: PathBuf,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    Changed,
    Missing,
    Extra,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = match self.fault {
            Fault::Changed => "has changed since it was installed",
            Fault::Missing => "is missing",
            Fault::Extra => "is not part of the package",
        };
        write!(f, "{} {fault}", self.path.display())
    }
}

impl Difference {
    pub fn into_error(self, skill: &str) -> Error {
        Error::new(CHANGED, self.to_string(), format!("restore it with `aromba-verify install --repair {skill}`"))
    }
}

/// Writes the files into a new folder. Gives all that must be synced before the folder is durable.
pub(super) fn write(folder: &Path, files: &Files) -> Result<Vec<PathBuf>> {
    let paths: Vec<PathBuf> = files.keys().map(|path| folder.join(path)).collect();
    let folders: BTreeSet<PathBuf> = paths.iter().map(|path| durable::folder_of(path).to_owned()).collect();
    folders.iter().try_for_each(|folder| files::make_folder(folder, 0o755))?;
    for (path, (relative, bytes)) in paths.iter().zip(files) {
        write_new(path, package::mode_of(relative), bytes)?;
    }
    Ok(paths.into_iter().chain(folders).collect())
}

pub(super) fn write_new(path: &Path, mode: u32, bytes: &[u8]) -> Result<()> {
    let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path);
    file.and_then(|mut file| file.write_all(bytes)).at("write", path)
}

/// Every recorded file, or a refusal that names the first that differs.
pub(super) fn read_checked(folder: &Path, record: &Record) -> Result<Files> {
    let read = |(relative, digest): (&String, &Digest)| {
        let bytes =
            read_one(folder.join(relative), *digest)?.map_err(|difference| difference.into_error(record.name()))?;
        Ok((relative.clone(), bytes))
    };
    record.files.iter().map(read).collect()
}

/// All that keeps the folder from being the package, no more and no less.
pub fn compare(folder: &Path, record: &Record) -> Result<Vec<Difference>> {
    let mut differences = Vec::new();
    for (relative, digest) in &record.files {
        differences.extend(read_one(folder.join(relative), *digest)?.err());
    }
    if folder.is_dir() {
        let expected: BTreeSet<&Path> = record.files.keys().flat_map(|file| Path::new(file).ancestors()).collect();
        for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
            let path = entry.at("list", folder)?.into_path();
            if !path.strip_prefix(folder).is_ok_and(|relative| expected.contains(relative)) {
                differences.push(Difference { path, fault: Fault::Extra });
            }
        }
    }
    Ok(differences)
}

fn read_one(path: PathBuf, digest: Digest) -> Result<Result<Vec<u8>, Difference>> {
    let fault = match open_regular(&path)? {
        Ok(file) => match files::read_open(file, &path, limits::UNPACKED) {
            Ok(bytes) if Digest::of(&bytes) == digest => return Ok(Ok(bytes)),
            Err(error) if error.code != "too-large" => return Err(error),
            _ => Fault::Changed,
        },
        Err(fault) => fault,
    };
    Ok(Err(Difference { path, fault }))
}

/// Opens a file that should be a regular one, without following a link or waiting on a pipe in its place.
pub(super) fn open_regular(path: &Path) -> Result<Result<File, Fault>> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = match rustix::fs::open(path, flags, Mode::empty()) {
        Err(Errno::NOENT | Errno::NOTDIR) => return Ok(Err(Fault::Missing)),
        Err(Errno::LOOP | Errno::NXIO) => return Ok(Err(Fault::Changed)),
        other => File::from(other.at("read", path)?),
    };
    Ok(if file.metadata().at("read", path)?.is_file() { Ok(file) } else { Err(Fault::Changed) })
}
