//! Landlock: a second wall around the same paths as the mounts.

use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};

use rustix::io::Result;

use crate::sys::checked;

const EXECUTE: u64 = 1 << 0;
const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_DIR: u64 = 1 << 3;
const REMOVE_DIR: u64 = 1 << 4;
const REMOVE_FILE: u64 = 1 << 5;
const MAKE_DIR: u64 = 1 << 7;
const MAKE_REG: u64 = 1 << 8;
const MAKE_FIFO: u64 = 1 << 10;
const MAKE_SYM: u64 = 1 << 12;
const REFER: u64 = 1 << 13;
const TRUNCATE: u64 = 1 << 14;
const SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS: u64 = 0b11;

// Never granted: making devices and sockets, controlling devices, connecting to sockets.
pub const LIST: u64 = READ_DIR;
pub const READ: u64 = READ_FILE | READ_DIR | EXECUTE;
pub const WRITE: u64 =
    READ | WRITE_FILE | TRUNCATE | REFER | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_REG | MAKE_FIFO | MAKE_SYM;
pub const SEND: u64 = WRITE_FILE | TRUNCATE;
/// The rights that a rule on anything but a folder may hold.
pub const OF_A_FILE: u64 = READ_FILE | WRITE_FILE | TRUNCATE | EXECUTE;

/// The kernel's Landlock version, or 0 where it has none.
pub fn abi() -> u32 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the kernel reads no attributes.
    checked(unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) }).unwrap_or(0)
        as u32
}

/// Rules in the making. At ABI 0 every method does nothing.
pub struct Ruleset {
    descriptor: Option<OwnedFd>,
    handled: u64,
}

impl Ruleset {
    pub fn new(abi: u32) -> Result<Self> {
        let known_rights = match abi {
            0 => return Ok(Self { descriptor: None, handled: 0 }),
            1 => 13,
            2 => 14,
            3..=4 => 15,
            5..=8 => 16,
            _ => 17,
        };
        let handled = (1 << known_rights) - 1;
        let attributes: [u64; 3] = [handled, 0, if abi >= 6 { SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS } else { 0 }];
        // SAFETY: the array has the layout of landlock_ruleset_attr, and the descriptor returned is new.
        let descriptor = unsafe {
            let returned = libc::syscall(libc::SYS_landlock_create_ruleset, &attributes, size_of_val(&attributes), 0);
            OwnedFd::from_raw_fd(checked(returned)? as RawFd)
        };
        Ok(Self { descriptor: Some(descriptor), handled })
    }

    pub fn allow(&self, beneath: impl AsFd, rights: u64) -> Result<()> {
        const PATH_BENEATH: u32 = 1;
        #[repr(C, packed)]
        struct Rule(u64, RawFd);

        let Some(ruleset) = &self.descriptor else { return Ok(()) };
        let rule = Rule(rights & self.handled, beneath.as_fd().as_raw_fd());
        // SAFETY: `Rule` has the layout of landlock_path_beneath_attr.
        checked(unsafe { libc::syscall(libc::SYS_landlock_add_rule, ruleset.as_raw_fd(), PATH_BENEATH, &rule, 0) })
            .map(drop)
    }

    pub fn enforce(&self) -> Result<()> {
        let Some(ruleset) = &self.descriptor else { return Ok(()) };
        // SAFETY: the call takes no pointer.
        checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) }).map(drop)
    }
}
