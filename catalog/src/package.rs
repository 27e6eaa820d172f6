//! Packs a skill's files into a gzipped ustar archive, and reads them back.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use flate2::{Compression, GzBuilder, bufread::GzDecoder};
use tar::{EntryType, Header};

use crate::{Error, Result, limits};

/// A skill's files by their relative path, in the order in which they are packed.
pub type Files = BTreeMap<String, Vec<u8>>;

const BLOCK: usize = 512;
/// Other archivers pad with zeros to a record of twenty blocks.
const RECORD: usize = 20 * BLOCK;

/// The mode of a file, in a package and once installed.
pub fn mode_of(path: &str) -> u32 {
    if path.ends_with(".sh") { 0o755 } else { 0o644 }
}

/// The same files give the same bytes, at any time and on any machine.
pub fn pack(files: &Files) -> Result<Vec<u8>> {
    let packed = archive(files).and_then(|archive| {
        let mut gzip = GzBuilder::new().write(Vec::new(), Compression::default());
        gzip.write_all(&archive)?;
        gzip.finish()
    });
    let packed =
        packed.map_err(|error| Error::new("package-path", error.to_string(), "give the file a shorter path"))?;
    limits::PACKAGE.check(packed.len() as u64)?;
    Ok(packed)
}

fn archive(files: &Files) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = Header::new_ustar();
        header.set_path(path)?;
        header.set_entry_type(EntryType::Regular);
        header.set_size(bytes.len() as u64);
        header.set_mode(mode_of(path));
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        header.set_cksum();
        archive.append(&header, bytes.as_slice())?;
    }
    archive.into_inner()
}

/// Reads a package into memory, block by block: the tar crate's own reader forgives what we must refuse.
pub fn unpack(packed: &[u8]) -> Result<Files> {
    limits::PACKAGE.check(packed.len() as u64)?;
    let mut stream = GzDecoder::new(packed);
    let (mut files, mut total) = (Files::new(), 0u64);
    let mut block = [0; BLOCK];
    loop {
        stream.read_exact(&mut block).map_err(damaged)?;
        if block == [0; BLOCK] {
            return expect_end(stream).map(|()| files);
        }
        let (path, size) = read_header(&block)?;
        total = total.saturating_add(size);
        check_totals(files.len() + 1, total)?;
        if files.contains_key(&path) {
            return Err(refusal("package-duplicate", format!("the package holds `{path}` twice")));
        }
        let mut bytes = vec![0; (size as usize).next_multiple_of(BLOCK)];
        stream.read_exact(&mut bytes).map_err(damaged)?;
        bytes.truncate(size as usize);
        files.insert(path, bytes);
    }
}

/// The limits on a package's number of files and unpacked size.
pub fn check_totals(files: usize, bytes: u64) -> Result<()> {
    if files > limits::PACKAGE_FILES {
        let message = format!("more files than the limit for a package, {}", limits::PACKAGE_FILES);
        return Err(Error::new("too-many-files", message, "split the skill, or join some of its files"));
    }
    limits::UNPACKED.check(bytes)
}

fn read_header(block: &[u8; BLOCK]) -> Result<(String, u64)> {
    let header = Header::from_byte_slice(block);
    let mut summed = header.clone();
    summed.set_cksum();
    if header.cksum().ok() != summed.cksum().ok() {
        return Err(damaged("a header's checksum is wrong"));
    }
    let path = String::from_utf8_lossy(&header.path_bytes()).into_owned();
    let (code, fault) = match header.entry_type() {
        EntryType::Symlink | EntryType::Link => ("package-link", "is a link"),
        EntryType::XHeader | EntryType::XGlobalHeader | EntryType::GNULongName | EntryType::GNULongLink => {
            ("package-extension", "is an extension header")
        }
        kind if kind != EntryType::Regular => ("package-special-file", "is not a regular file"),
        _ if path.split('/').any(|part| matches!(part, "" | "." | "..")) => {
            ("package-path", "is not a plain relative path")
        }
        _ => return Ok((path, header.entry_size().map_err(damaged)?)),
    };
    Err(refusal(code, format!("`{path}` in the package {fault}")))
}

/// Drains the stream, which is also what makes the decoder check its CRC.
fn expect_end(mut stream: GzDecoder<&[u8]>) -> Result<()> {
    let mut rest = Vec::new();
    stream.by_ref().take(2 * RECORD as u64).read_to_end(&mut rest).map_err(damaged)?;
    if rest.len() < BLOCK {
        return Err(damaged("its end is cut off"));
    }
    if rest.len() > RECORD || rest.iter().any(|byte| *byte != 0) || !stream.into_inner().is_empty() {
        return Err(refusal("package-trailing-data", "the package has data after its end".into()));
    }
    Ok(())
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    refusal("package-damaged", format!("the package is not a whole gzip of a tar archive: {cause}"))
}

fn refusal(code: &'static str, message: String) -> Error {
    Error::new(code, message, "`aromba-publish build` makes no such package; tell the catalog's maintainer")
}
