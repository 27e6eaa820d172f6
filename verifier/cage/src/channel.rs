//! The socket between a cage's processes and the caller. Pid 1 ends the cage when the caller's side closes.

use std::convert::Infallible;
use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use rustix::io::{Errno, retry_on_intr};
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};

use crate::error::{Error, Failure, Step};

const STARTED: u8 = 0;
const FAILED: u8 = 1;
const ENDED: u8 = 2;
const ORDERS: u8 = 3;
/// No wait status has this value.
const CUT_SHORT: i32 = -1;
const CONTROL_BYTES: usize = rustix::cmsg_space!(ScmRights(2));

pub fn pair() -> rustix::io::Result<(OwnedFd, OwnedFd)> {
    net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)
}

pub fn announce_orders(channel: BorrowedFd) {
    send(channel, ORDERS, 0, [b"", b""], &[]);
}

/// Returns also when the caller hangs up.
pub fn await_orders(channel: BorrowedFd) {
    let _ = retry_on_intr(|| rustix::io::read(channel, &mut [0]));
}

pub fn report_started(channel: BorrowedFd, root: BorrowedFd, listener: Option<BorrowedFd>) {
    let descriptors = [root, listener.unwrap_or(root)];
    send(channel, STARTED, 0, [b"", b""], &descriptors[..1 + usize::from(listener.is_some())]);
}

pub fn report_failure(channel: BorrowedFd, Err(failure): Result<Infallible, Failure>) {
    send(channel, FAILED, failure.errno.raw_os_error(), [failure.step.as_bytes(), failure.path.to_bytes()], &[]);
}

pub fn report_ended(channel: BorrowedFd, wait_status: Option<i32>) {
    send(channel, ENDED, wait_status.unwrap_or(CUT_SHORT), [b"", b""], &[]);
}

fn send(channel: BorrowedFd, tag: u8, number: i32, [step, path]: [&[u8]; 2], descriptors: &[BorrowedFd]) {
    let mut space = [MaybeUninit::uninit(); CONTROL_BYTES];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    let parts = [&[tag][..], &number.to_ne_bytes(), step, b" ", path];
    // This fails only when the other side is gone, which the next read shows.
    let _ = net::sendmsg(channel, &parts.map(IoSlice::new), &mut control, SendFlags::NOSIGNAL);
}

/// The cage's root and its listener, once the cage stands.
pub fn await_start(channel: BorrowedFd) -> Result<(OwnedFd, Option<OwnedFd>), Error> {
    let mut descriptors = receive(channel, STARTED)?.1.into_iter();
    let root = descriptors.next().ok_or(Errno::MFILE).step("receive the cage's root")?;
    Ok((root, descriptors.next()))
}

/// Once no process is left: the program's status, unless pid 1 cut it short.
pub fn await_end(channel: BorrowedFd) -> Result<Option<ExitStatus>, Error> {
    let (status, _) = receive(channel, ENDED)?;
    Ok((status != CUT_SHORT).then(|| ExitStatus::from_raw(status)))
}

fn receive(channel: BorrowedFd, expected: u8) -> Result<(i32, Vec<OwnedFd>), Error> {
    const STEP: &str = "hear from the cage's first process";
    let mut bytes = [0; 1024];
    let mut space = [MaybeUninit::uninit(); CONTROL_BYTES];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut read = || net::recvmsg(channel, &mut [IoSliceMut::new(&mut bytes)], &mut control, RecvFlags::CMSG_CLOEXEC);
    // A side that ends with the orders unread resets the socket, and its last words come after that.
    let length = retry_on_intr(&mut read).or_else(|_| read()).step(STEP)?.bytes;
    let Some((&[tag, number @ ..], text)) = bytes[..length].split_first_chunk::<5>() else {
        return Err(Error::new(STEP, Errno::SRCH));
    };
    let number = i32::from_ne_bytes(number);
    match control.drain().next() {
        _ if tag == FAILED => {
            Err(Error::new(String::from_utf8_lossy(text).trim_end(), Errno::from_raw_os_error(number)))
        }
        _ if tag != expected => Err(Error::new(STEP, Errno::SRCH)),
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => Ok((number, descriptors.collect())),
        _ => Ok((number, Vec::new())),
    }
}
