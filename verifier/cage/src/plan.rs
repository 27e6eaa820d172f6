//! What a cage holds, and who runs in it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// Where [`Network::Proxied`] listens on the cage's own loopback.
pub const PROXY_PORT: u16 = 3128;

/// Everything that exists for a caged program, besides `/proc` and five harmless devices.
#[derive(Clone)]
pub struct Plan<'a> {
    /// In any order. Of two at one path, the later one holds.
    pub entries: Vec<Entry<'a>>,
    pub identity: Identity,
    pub network: Network,
    /// The program's path in the cage, then its arguments.
    pub command: Vec<OsString>,
    pub environment: Vec<(OsString, OsString)>,
    pub working_folder: PathBuf,
    /// Sends standard error to [`Stream::Stdout`](crate::Stream::Stdout), which keeps the order of the two.
    pub merge_stderr: bool,
    pub limits: Limits,
}

#[derive(Clone)]
pub struct Entry<'a> {
    /// An absolute path in the cage. Missing parents are made.
    pub at: PathBuf,
    pub what: What<'a>,
}

#[derive(Clone)]
pub enum What<'a> {
    /// A file or folder of the host, with the mounts below it. A link anywhere in `source` stops the cage.
    Host {
        source: PathBuf,
        is_folder: bool,
        access: Access,
    },
    /// A read-only folder that hides the host's, and holds only the entries below it.
    Cover {
        mode: u32,
        uid: u32,
        gid: u32,
    },
    /// Hides a file of the host behind one that cannot be opened.
    Blocked,
    /// A writable folder in memory, which ends with the cage. Filling it stops the program.
    Scratch {
        bytes: u64,
    },
    /// A read-only file. One that only its owner may read belongs to the program.
    File {
        bytes: &'a [u8],
        mode: u32,
    },
    Folder,
    Link(PathBuf),
    /// A FIFO whose bytes arrive as [`Stream::Inbox`](crate::Stream::Inbox). A plan has at most one.
    Inbox,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// Writable, and only the program's own notes: not worth giving up Landlock for at ABI 1.
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// The caller, in a user namespace. The only choice for one who is not root.
    Caller,
    /// `nobody`, able to read whatever the cage shows.
    Reader,
    /// A user with no capabilities and no further groups.
    Owner { uid: u32, gid: u32 },
    /// Uid 0, able to change whatever the cage shows as writable, and nothing more.
    Root,
}

impl Identity {
    /// The user and group that the program runs as.
    pub fn ids(self) -> (u32, u32) {
        const NOBODY: u32 = 65534;
        match self {
            Self::Caller => (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw()),
            Self::Reader => (NOBODY, NOBODY),
            Self::Owner { uid, gid } => (uid, gid),
            Self::Root => (0, 0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    None,
    /// A loopback of its own, with one listener at [`PROXY_PORT`] for the caller to serve.
    Proxied,
    Host,
}

/// Passing one of these ends every process in the cage.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// Processes and threads at one time.
    pub tasks: u64,
    /// Over all streams.
    pub output_bytes: u64,
}

impl Entry<'_> {
    pub fn new<'a>(at: impl Into<PathBuf>, what: What<'a>) -> Entry<'a> {
        Entry { at: at.into(), what }
    }

    /// A path of the host, shown at the same place.
    pub fn host(path: impl Into<PathBuf>, is_folder: bool, access: Access) -> Entry<'static> {
        let source = path.into();
        Entry { at: source.clone(), what: What::Host { source, is_folder, access } }
    }
}
