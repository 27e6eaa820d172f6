//! The second process of a cage: makes its network while pid 1 mounts, starts the program, and ends.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicI32, Ordering};

use rustix::io::{Errno, Result as Sys, retry_on_intr};
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};
use rustix::process::{self, Pid};

use crate::error::{Failure, Step};
use crate::frame::Shared;
use crate::landlock::Ruleset;
use crate::program::Program;
use crate::task::{self, Stack};
use crate::{PROXY_PORT, channel, sys};

pub struct Launcher<'a> {
    pub shared: &'a Shared,
    pub channel: BorrowedFd<'a>,
    pub ruleset: &'a Ruleset,
    pub root: BorrowedFd<'a>,
    /// A semaphore. Pid 1 raises it for the launcher when the orders have come, and for the program when the mounts stand.
    pub turns: BorrowedFd<'a>,
    /// The cage's own is read-only.
    pub host_proc: Sys<OwnedFd>,
    /// The program's pid, once it has one.
    pub program: AtomicI32,
}

impl Launcher<'_> {
    pub fn give_turn(&self) -> Result<(), Failure<'static>> {
        rustix::io::write(self.turns, &1u64.to_ne_bytes()).map(drop).step("release the program")
    }

    fn await_turn(&self) -> Result<(), Failure<'static>> {
        retry_on_intr(|| rustix::io::read(self.turns, &mut [0; 8])).map(drop).step("wait for the cage's mounts")
    }

    pub fn live(&self, program_stack: &Stack) {
        if let Err(failure) = self.launch(program_stack) {
            channel::report_failure(self.channel, Err(failure));
        }
    }

    fn launch(&self, stack: &Stack) -> Result<(), Failure<'_>> {
        self.shared.cores.keep_on_callers(Some(Pid::INIT));
        let network = if self.shared.layers.network_namespace { libc::CLONE_NEWNET } else { 0 };
        sys::unshare(libc::CLONE_NEWIPC | libc::CLONE_NEWUTS | network).step("create namespaces")?;
        self.await_turn()?;
        let program = &self.shared.orders.get().ok_or(Errno::PIPE).step("receive the plan")?.program;
        let listener = program.is_proxied.then(listen).transpose().step("listen on the cage's loopback")?;
        let start = || channel::report_failure(self.channel, self.start(program, listener.as_ref().map(AsFd::as_fd)));
        // With a root of its own, a process that is just being forked could miss the move to the cage's.
        let flags = libc::CLONE_VFORK | libc::CLONE_FS | libc::CLONE_PARENT;
        // SAFETY: `start` neither allocates nor locks, and this frame stays as it is until the program has left its
        // memory: this process sleeps until then, and if it is killed its stack is kept.
        unsafe { task::spawn(&start, stack, flags) }.map(drop).step("fork the program")
    }

    /// Runs in the program's process.
    fn start<'p>(&self, program: &'p Program, listener: Option<BorrowedFd>) -> Result<Infallible, Failure<'p>> {
        self.program.store(process::getpid().as_raw_pid(), Ordering::Release);
        // When memory runs out, the cage goes before any service of the host. Some containers forbid saying so.
        // Only in the child of a vfork does this not spread to all who share its memory, the caller among them.
        if let Ok(proc) = &self.host_proc {
            let _ = sys::write_setting(proc.as_fd(), c"self/oom_score_adj", "1000");
        }
        program.confine(self.root)?;
        self.await_turn()?;
        channel::report_started(self.channel, self.root, listener);
        program.execute(self.ruleset)
    }
}

fn listen() -> Sys<OwnedFd> {
    let socket = net::socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
    sys::raise_loopback(socket.as_fd())?;
    net::bind(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, PROXY_PORT))?;
    net::listen(&socket, 128)?;
    Ok(socket)
}
