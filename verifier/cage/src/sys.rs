//! The system calls that rustix does not offer.

use std::ffi::{CStr, CString, c_char, c_int, c_long};
use std::mem::zeroed;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::ptr::{null, null_mut};

use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, Result};
use rustix::mount::MountAttrFlags;

fn last_errno() -> Errno {
    Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO)
}

pub fn checked(returned: impl Into<c_long>) -> Result<c_long> {
    let returned = returned.into();
    if returned < 0 { Err(last_errno()) } else { Ok(returned) }
}

/// Writes one of the kernel's settings.
pub fn write_setting(folder: BorrowedFd, path: &CStr, value: &str) -> Result<()> {
    let file = rustix::fs::openat(folder, path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    rustix::io::write(file, value.as_bytes()).map(drop)
}

pub fn unshare(namespaces: c_int) -> Result<()> {
    // SAFETY: callers name only namespaces, which leaves memory and descriptors as they are.
    checked(unsafe { libc::unshare(namespaces) }).map(drop)
}

/// A list of strings in the form that `execve` takes.
pub struct Strings {
    strings: Vec<CString>,
    pointers: Vec<*const c_char>,
}

// SAFETY: the pointers lead only into the strings, and nothing changes either.
unsafe impl Sync for Strings {}
// SAFETY: likewise.
unsafe impl Send for Strings {}

impl Strings {
    pub fn new(strings: Vec<CString>) -> Self {
        let pointers = strings.iter().map(|string| string.as_ptr()).chain([null()]).collect();
        Self { strings, pointers }
    }

    pub fn first(&self) -> &CStr {
        self.strings.first().map_or(c"", CString::as_c_str)
    }
}

pub fn execute(command: &Strings, environment: &Strings) -> Errno {
    // SAFETY: both lists end in a null pointer, and own the strings that they point to.
    unsafe { libc::execve(command.first().as_ptr(), command.pointers.as_ptr(), environment.pointers.as_ptr()) };
    last_errno()
}

pub fn exit() -> ! {
    // SAFETY: _exit runs none of the handlers that belong to the forked process's parent.
    unsafe { libc::_exit(0) }
}

/// Leaves this process with `kept` as its descriptors 1, 2 and 3, and no others. Returns the last.
///
/// # Safety
/// No descriptor that was opened earlier may be used or dropped afterwards.
pub unsafe fn keep_only(kept: [RawFd; 3]) -> Result<BorrowedFd<'static>> {
    // SAFETY: the caller has given up every descriptor, and 3 then stays open until the process ends.
    unsafe {
        for (number, descriptor) in (1..).zip(kept) {
            checked(libc::dup2(descriptor, number))?;
        }
        checked(libc::fcntl(3, libc::F_SETFD, libc::FD_CLOEXEC))?;
        checked(libc::syscall(libc::SYS_close_range, 4, u32::MAX, 0))?;
        Ok(BorrowedFd::borrow_raw(3))
    }
}

pub fn restrict_mount(mount: BorrowedFd, attributes: MountAttrFlags, recursive: bool) -> Result<()> {
    let change = libc::mount_attr { attr_set: attributes.bits().into(), attr_clr: 0, propagation: 0, userns_fd: 0 };
    let flags = libc::AT_EMPTY_PATH | if recursive { libc::AT_RECURSIVE } else { 0 };
    let (mount, size) = (mount.as_raw_fd(), size_of_val(&change));
    // SAFETY: the path and the structure are valid for the call, and the size is the structure's.
    checked(unsafe { libc::syscall(libc::SYS_mount_setattr, mount, c"".as_ptr(), flags, &change, size) }).map(drop)
}

pub fn raise_loopback(socket: BorrowedFd) -> Result<()> {
    // SAFETY: zeroes are a valid ifreq, and SIOCSIFFLAGS reads one.
    unsafe {
        let mut request: libc::ifreq = zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as c_char, b'o' as c_char]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as i16;
        checked(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)).map(drop)
    }
}

/// Forgets the caller's handlers and ignored signals, which a program would otherwise inherit.
pub fn default_signals() {
    // Two cannot be changed, and trying would set the `errno` that others share.
    for signal in (1..32).filter(|signal| ![libc::SIGKILL, libc::SIGSTOP].contains(signal)) {
        // SAFETY: the default action involves none of this process's code.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Blocks every signal, and returns a descriptor that is readable while `SIGCHLD` is pending.
///
/// The launcher inherits the block. Unlike pid 1 it could otherwise be made to dump the caller's memory.
pub fn watch_children() -> Result<OwnedFd> {
    // SAFETY: zeroes are the empty set, and a descriptor that signalfd returns is new.
    unsafe {
        let (mut all, mut of_children) = (zeroed(), zeroed());
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, null_mut());
        libc::sigaddset(&mut of_children, libc::SIGCHLD);
        let descriptor = checked(libc::signalfd(-1, &of_children, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK))?;
        Ok(OwnedFd::from_raw_fd(descriptor as RawFd))
    }
}

pub fn unblock_signals() {
    // SAFETY: zeroes are the empty set.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &zeroed(), null_mut()) };
}

/// From pid 1, kills every other process of its namespace. From anywhere else, does nothing.
pub fn kill_namespace() {
    if rustix::process::getpid().is_init() {
        // SAFETY: kill touches no memory.
        unsafe { libc::kill(-1, libc::SIGKILL) };
    }
}

pub fn install_filter(filter: &[libc::sock_filter]) -> Result<()> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut() };
    // SAFETY: the kernel only reads the program, whose length is that of the slice.
    checked(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, 0, &program) }).map(drop)
}
