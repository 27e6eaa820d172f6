//! What lies at one path, as far as `undo` cares.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use aromba_catalog::{Digest, is_default};
use rustix::fs::{FileType, Stat};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A socket, FIFO or device, which is never made again.
    Special,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub kind: Kind,
    pub mode: u32,
    pub uid: u32,
    pub gid: u32,
    pub size: u64,
    pub inode: u64,
    /// Seconds and nanoseconds.
    pub mtime: (i64, i64),
    pub ctime: (i64, i64),
    /// The owner of the folder that it lies in.
    pub folder_uid: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_other_names: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Option<Name>,
    /// Extended attributes, access lists among them. Known for what was copied.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attributes: Vec<(Name, Vec<u8>)>,
    /// Where a copied file's bytes begin in the pack.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: u64,
    /// Known for a file that the run changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub digest: Option<Digest>,
}

impl Entry {
    pub fn new(stat: &Stat, folder_uid: u32) -> Self {
        let kind = match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => Kind::File,
            FileType::Directory => Kind::Folder,
            FileType::Symlink => Kind::Link,
            _ => Kind::Special,
        };
        Self {
            kind,
            mode: stat.st_mode & 0o7777,
            uid: stat.st_uid,
            gid: stat.st_gid,
            size: if kind == Kind::File { stat.st_size as u64 } else { 0 },
            inode: stat.st_ino,
            mtime: (stat.st_mtime, stat.st_mtime_nsec as i64),
            ctime: (stat.st_ctime, stat.st_ctime_nsec as i64),
            folder_uid,
            has_other_names: kind == Kind::File && stat.st_nlink > 1,
            target: None,
            attributes: Vec::new(),
            offset: 0,
            digest: None,
        }
    }

    /// Whether the two agree in all but a file's bytes.
    pub fn looks_like(&self, other: &Self) -> bool {
        let looks = |entry: &Self| (entry.kind, entry.mode, entry.uid, entry.gid, entry.size);
        looks(self) == looks(other) && self.target == other.target
    }

    /// Whether the two are known to be equal without reading them. No program can set a file's ctime.
    pub fn is_untouched(&self, other: &Self) -> bool {
        self.looks_like(other) && (self.kind != Kind::File || (self.inode, self.ctime) == (other.inode, other.ctime))
    }
}

/// A path or name, stored as text if it is UTF-8 and as a list of bytes if not. A folder sorts before its content.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(pub OsString);

impl Name {
    pub fn of(bytes: &[u8]) -> Self {
        Self(OsStr::from_bytes(bytes).into())
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.to_str() {
            Some(text) => serializer.serialize_str(text),
            None => serializer.serialize_bytes(self.0.as_bytes()),
        }
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = std::ffi::CString::deserialize(deserializer)?.into_bytes();
        Ok(Self(OsString::from_vec(bytes)))
    }
}
