//! Reading and removing files, with errors that name the path.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use aromba_catalog::digest::Hasher;
use aromba_catalog::limits::Limit;
use aromba_catalog::{Digest, Error, Result, text};

pub trait PathContext<T> {
    /// Turns an I/O error into "cannot `verb` `path`: cause".
    fn at(self, verb: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> PathContext<T> for Result<T, E> {
    fn at(self, verb: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| {
            let error: io::Error = error.into();
            let (code, hint) = match error.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => ("disk-full", "free some space, and run it again"),
                ErrorKind::PermissionDenied => ("permission-denied", "run it as the user who owns that path"),
                ErrorKind::NotFound => ("not-found", "check the path"),
                _ => ("io", "mend the cause, and run it again"),
            };
            Error::new(code, format!("cannot {verb} {}: {error}", path.as_ref().display()), hint)
        })
    }
}

/// Makes a missing file `None`.
pub fn if_found<T, E: Into<io::Error>>(result: Result<T, E>) -> io::Result<Option<T>> {
    match result.map_err(Into::into) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// Reads a file that must be there, up to a limit.
pub fn read(path: &Path, limit: Limit) -> Result<Vec<u8>> {
    read_open(File::open(path).at("read", path)?, path, limit)
}

pub fn read_if_found(path: &Path, limit: Limit) -> Result<Option<Vec<u8>>> {
    if_found(File::open(path)).at("read", path)?.map(|file| read_open(file, path, limit)).transpose()
}

pub fn read_open(file: File, path: &Path, limit: Limit) -> Result<Vec<u8>> {
    let check = |size| limit.check(size).map_err(|error| error.about(path.display()));
    let size = file.metadata().at("read", path)?.len();
    check(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit.bytes + 1).read_to_end(&mut bytes).at("read", path)?;
    check(bytes.len() as u64)?;
    Ok(bytes)
}

/// Hands all that a reader gives to `take`, in little memory.
pub fn in_pieces(bytes: impl Read, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(64 * 1024, bytes);
    while let piece @ [_, ..] = reader.fill_buf()? {
        take(piece);
        let length = piece.len();
        reader.consume(length);
    }
    Ok(())
}

pub fn digest(bytes: impl Read) -> io::Result<Digest> {
    let mut hasher = Hasher::default();
    in_pieces(bytes, |piece| hasher.update(piece))?;
    Ok(hasher.finish())
}

/// Whether a file is there, with exactly these bytes.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::read(path).is_ok_and(|found| found == bytes)
}

/// Reads text that a person saved: a byte-order mark and CRLF make no difference.
pub fn read_text(path: &Path, limit: Limit) -> Result<String> {
    let text = String::from_utf8(read(path, limit)?)
        .map_err(|_| Error::new("not-utf8", format!("{} is not UTF-8 text", path.display()), "save it as UTF-8"))?;
    Ok(text::tidy(&text).into_owned())
}

/// The names in a folder, sorted. A missing folder has none.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = if_found(fs::read_dir(folder)).at("list", folder)?.into_iter().flatten();
    let names = entries.map(|entry| Ok::<_, io::Error>(entry?.file_name().to_string_lossy().into_owned()));
    let mut names: Vec<String> = names.collect::<Result<_, _>>().at("list", folder)?;
    names.sort();
    Ok(names)
}

/// [`names_in`], as paths.
pub fn paths_in(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(names_in(folder)?.into_iter().map(|name| folder.join(name)).collect())
}

/// Whether a file is there, and was last written longer ago than `age`.
pub fn is_older_than(path: &Path, age: Duration) -> bool {
    let modified = path.symlink_metadata().and_then(|found| found.modified());
    modified.is_ok_and(|modified| modified.elapsed().is_ok_and(|passed| passed > age))
}

/// Makes a folder, and those above it, with this mode less the umask.
pub fn make_folder(folder: &Path, mode: u32) -> Result<()> {
    DirBuilder::new().recursive(true).mode(mode).create(folder).at("create", folder)
}

/// Removes a file or a whole tree, if it is there. Links are not followed.
pub fn remove(path: &Path) -> Result<()> {
    let removed = match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::IsADirectory => fs::remove_dir_all(path),
        other => other,
    };
    if_found(removed).map(drop).at("remove", path)
}
