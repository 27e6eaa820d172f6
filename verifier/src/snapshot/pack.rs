//! The bytes of all copied files, in one file. That spares an inode for each, and one fsync makes all durable.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use aromba_catalog::{Digest, Result};
use aromba_io::{PathContext, files};
use rustix::buffer::spare_capacity;
use rustix::fs::SeekFrom::{Data, Hole};
use rustix::fs::{FallocateFlags, fallocate, fgetxattr, flistxattr, flistxattr_query, fstat, seek};
use rustix::io::Errno;

use super::entry::{Entry, Kind, Name};
use super::folder::Cursor;
use super::scan::Tree;

/// A file of this size starts at a multiple of it, where the file system can share its blocks and copy none.
const LARGE: u64 = 64 * 1024;

pub struct Pack(pub File);

impl Pack {
    /// Copies every file of the tree, and brings each entry up to date with what was copied.
    pub fn write(path: &Path, tree: &mut Tree) -> Result<()> {
        let mut pack = BufWriter::with_capacity(256 * 1024, File::create_new(path).at("create", path)?);
        let (mut cursor, mut end) = (Cursor::default(), 0);
        let mut buffer = Vec::with_capacity(LARGE as usize);
        let mut vanished = Vec::new();
        for (name, entry) in tree.iter_mut().filter(|(_, entry)| matches!(entry.kind, Kind::File | Kind::Folder)) {
            let Some(file) = cursor.read(name.path()).at("read", name.path())? else {
                vanished.push(name.clone());
                continue;
            };
            *entry = Entry::new(&fstat(&file).at("read", name.path())?, entry.folder_uid);
            entry.attributes = attributes(&file, &mut buffer).at("read", name.path())?;
            if entry.kind == Kind::File {
                append(&mut pack, end, file, entry, &mut buffer).at("copy", name.path())?;
                end = entry.offset + entry.size;
            }
        }
        tree.retain(|(name, _)| vanished.binary_search(name).is_err());
        pack.flush().and_then(|()| pack.get_ref().sync_all()).at("write", path)
    }

    fn bytes_of(&self, entry: &Entry) -> io::Result<io::Take<&File>> {
        (&self.0).seek(SeekFrom::Start(entry.offset))?;
        Ok((&self.0).take(entry.size))
    }

    pub fn digest(&self, entry: &Entry) -> io::Result<Digest> {
        files::digest(self.bytes_of(entry)?)
    }

    pub fn extract(&self, entry: &Entry, mut to: &File) -> io::Result<()> {
        let copied = if entry.size < LARGE {
            let mut small = Vec::with_capacity(entry.size as usize);
            self.bytes_of(entry)?.read_to_end(&mut small)?;
            to.write_all(&small).map(|()| small.len() as u64)?
        } else {
            copy_with_holes(&self.0, entry.offset, entry.size, to, 0)?
        };
        if copied == entry.size { Ok(()) } else { Err(io::Error::other("its copy in the snapshot is cut short")) }
    }

    /// Gives the disk back all but these ranges, which come in order. It needs no free space.
    pub fn keep_only(&self, kept: impl Iterator<Item = Range<u64>>) -> io::Result<()> {
        let mut end = 0;
        for range in kept {
            if range.start - end >= LARGE {
                match fallocate(&self.0, FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, end, range.start - end)
                {
                    Ok(()) | Err(Errno::NOTSUP) => {}
                    Err(errno) => return Err(errno.into()),
                }
            }
            end = range.end;
        }
        self.0.set_len(end)
    }
}

fn append(pack: &mut BufWriter<File>, end: u64, file: File, entry: &mut Entry, small: &mut Vec<u8>) -> io::Result<()> {
    if entry.size < LARGE {
        small.clear();
        (entry.offset, entry.size) = (end, file.take(entry.size).read_to_end(small)? as u64);
        return pack.write_all(small);
    }
    entry.offset = pack.seek(SeekFrom::Start(end.next_multiple_of(LARGE)))?;
    entry.size = copy_with_holes(&file, 0, entry.size, pack.get_ref(), entry.offset)?;
    Ok(())
}

/// Copies up to `size` bytes from `start` to `offset`, and gives their number. `to` then ends, and stands, behind them.
fn copy_with_holes(mut from: &File, start: u64, size: u64, mut to: &File, offset: u64) -> io::Result<u64> {
    let (mut at, end) = (start, start + size);
    while at < end {
        let next = seek(from, Data(at)).and_then(|data| Ok((data, seek(from, Hole(data))?)));
        let (data, hole) = match next {
            Err(Errno::NXIO) => break,
            other => other?,
        };
        from.seek(SeekFrom::Start(data))?;
        to.seek(SeekFrom::Start(offset + data - start))?;
        // Between two files this is `copy_file_range`, which makes reflinks.
        io::copy(&mut from.take(hole.min(end).saturating_sub(data)), &mut to)?;
        at = hole;
    }
    let copied = size.min(from.metadata()?.len().saturating_sub(start));
    to.set_len(offset + copied)?;
    to.seek(SeekFrom::End(0)).map(|_| copied)
}

fn attributes(file: &File, buffer: &mut Vec<u8>) -> io::Result<Vec<(Name, Vec<u8>)>> {
    // Asking for the size alone spares the kernel a buffer, and most files have none.
    if matches!(flistxattr_query(file), Ok(0) | Err(Errno::NOTSUP)) {
        return Ok(Vec::new());
    }
    buffer.clear();
    flistxattr(file, spare_capacity(buffer))?;
    let names: Vec<Name> = buffer.split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(Name::of).collect();
    let with_value = |name: Name| {
        buffer.clear();
        fgetxattr(file, &name.0, spare_capacity(buffer))?;
        Ok((name, buffer.clone()))
    };
    names.into_iter().map(with_value).collect()
}
