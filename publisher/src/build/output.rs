//! The folder that a build writes. Nothing that a client can reach changes before all that it leads to is on disk.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use aromba_catalog::trust::SignedIndex;
use aromba_catalog::{Digest, Error, Result, index};
use aromba_io::durable::{self, UNFINISHED};
use aromba_io::lock::{Lock, Sharing};
use aromba_io::{PathContext, files};
use rayon::prelude::*;
use tempfile::TempPath;

use crate::address::Address;
use crate::keys::Chain;

/// Up to this many files are synced one by one. Syncing the file system is one call, but waits for every program's data.
const FEW_FILES: usize = 100;
const DATA: [&str; 4] = ["history", "pkg", "root", "sigs"];

pub struct Output {
    folder: PathBuf,
    lock: Option<Lock>,
    /// Whether a build was cut short here, so that files which look right may not be on disk yet.
    was_interrupted: bool,
    written: Mutex<Vec<PathBuf>>,
}

impl Output {
    /// Waits for any other build in this folder, and changes nothing.
    pub fn open(folder: &Path) -> Result<Self> {
        let lock = folder.exists().then(|| Lock::wait(folder, Sharing::Exclusive)).transpose()?;
        let output = Self { folder: folder.into(), lock, was_interrupted: false, written: Mutex::default() };
        output.require_own_folder().map(|()| output)
    }

    /// The whole folder gets uploaded, so a first build takes none that holds more than a web host's own files.
    fn require_own_folder(&self) -> Result<()> {
        if self.has("sigs") || self.workshop().exists() {
            return Ok(());
        }
        let is_foreign = |name: &String| !name.starts_with('.') && name != "CNAME" && name != "lost+found";
        let Some(foreign) = files::names_in(&self.folder)?.into_iter().find(is_foreign) else { return Ok(()) };
        let message = format!("{} is no catalog, and holds `{foreign}`", self.folder.display());
        Err(Error::new("out-not-a-catalog", message, "give --out a folder of its own"))
    }

    pub fn begin(&mut self) -> Result<()> {
        if self.lock.is_none() {
            files::make_folder(&self.folder, 0o777)?;
            self.lock = Some(Lock::wait(&self.folder, Sharing::Exclusive)?);
            if self.has(index::FILE) {
                let message = format!("another build has just published to {}", self.folder.display());
                return Err(Error::new("out-changed", message, "run it again"));
            }
        }
        self.was_interrupted = self.workshop().exists();
        files::make_folder(&self.workshop(), 0o777)?;
        DATA.into_iter().try_for_each(|name| files::make_folder(&self.folder.join(name), 0o777))
    }

    pub fn address(&self) -> Address {
        Address::Folder(self.folder.clone())
    }

    pub fn is_at(&self, address: &Address) -> bool {
        matches!(address, Address::Folder(folder) if *folder == self.folder)
    }

    pub fn has(&self, path: &str) -> bool {
        self.folder.join(path).exists()
    }

    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        fs::read(self.folder.join(path)).ok()
    }

    pub fn was_interrupted(&self) -> bool {
        self.was_interrupted
    }

    /// Removes a file of the site, and the folders that this leaves empty. Nothing else is ever removed.
    pub fn remove_page(&self, page: &str) -> Result<()> {
        let (path, real) = (self.folder.join(page), self.folder.canonicalize().at("find", &self.folder)?);
        let is_inside = path.canonicalize().is_ok_and(|found| found.as_os_str() == real.join(page).as_os_str());
        let is_data = page == index::FILE || DATA.iter().any(|folder| Path::new(page).starts_with(folder));
        if is_inside && !is_data && Path::new(page).is_relative() && path.is_file() {
            files::remove(&path)?;
            let _ = path.ancestors().skip(1).take_while(|above| *above != self.folder).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    /// Writes a file unless it already has these bytes. A new file is written in place, as nothing leads to it yet.
    pub fn put(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(path);
        let created = match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                files::make_folder(durable::folder_of(&path), 0o777)?;
                File::create_new(&path)
            }
            other => other,
        };
        match created {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                if files::holds(&path, bytes) {
                    return Ok(());
                }
                swap_in(self.prepare(&path, bytes)?, &path)?;
            }
            other => other.and_then(|mut file| file.write_all(bytes)).at("write", &path)?,
        }
        self.written.lock().expect("no writer panics").push(path);
        Ok(())
    }

    /// Publishes the roots and then the index. Gives the number of files that the build wrote.
    pub fn commit(self, chain: &Chain, signed: &SignedIndex) -> Result<usize> {
        self.put(&index::signature_path(Digest::of(&signed.bytes)), signed.signature.as_bytes())?;
        let mut last = chain.files()?;
        last.push((format!("{}.minisig", index::FILE), signed.signature.clone().into()));
        last.push((index::FILE.into(), signed.bytes.to_vec()));
        // All are on disk before the first is seen, so a full disk cannot come between a root and its index.
        let mut prepared = Vec::new();
        for (path, bytes) in last.iter().map(|(path, bytes)| (self.folder.join(path), bytes)) {
            if !files::holds(&path, bytes) {
                prepared.push((self.prepare(&path, bytes)?, path));
            }
        }
        let written = self.written.lock().expect("no writer panics").clone();
        self.sync(&written, prepared.iter().map(|(file, _)| &**file))?;
        let count = written.len() + prepared.len();
        for (file, path) in prepared {
            swap_in(file, &path)?;
            if path.starts_with(self.folder.join("root")) {
                durable::sync(durable::folder_of(&path))?;
            }
        }
        durable::sync(&self.folder)?;
        files::remove(&self.workshop()).map(|()| count)
    }

    /// Where files are prepared. It is there from a build's first write to its last.
    fn workshop(&self) -> PathBuf {
        self.folder.join(format!("{UNFINISHED}build"))
    }

    /// The next content of `path`, in the workshop.
    fn prepare(&self, path: &Path, bytes: &[u8]) -> Result<TempPath> {
        let mut builder = tempfile::Builder::new();
        let mut file =
            builder.permissions(Permissions::from_mode(0o666)).tempfile_in(self.workshop()).at("write", path)?;
        file.as_file_mut().write_all(bytes).at("write", path)?;
        Ok(file.into_temp_path())
    }

    fn sync<'a>(&self, written: &'a [PathBuf], prepared: impl Iterator<Item = &'a Path>) -> Result<()> {
        if self.was_interrupted || written.len() > FEW_FILES {
            return File::open(&self.folder)
                .and_then(|folder| Ok(rustix::fs::syncfs(folder)?))
                .at("sync", &self.folder);
        }
        let with_folders =
            written.iter().flat_map(|path| path.ancestors()).filter(|path| path.starts_with(&self.folder));
        BTreeSet::from_iter(with_folders.chain(prepared)).into_par_iter().try_for_each(durable::sync)
    }
}

fn swap_in(prepared: TempPath, path: &Path) -> Result<()> {
    prepared.persist(path).map_err(|failure| failure.error).at("write", path)
}
