//! Pid 1 of a cage: builds it, starts the program, and sees that nothing outlives either the program or the caller.

use std::convert::Infallible;
use std::ffi::CStr;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Instant;

use rustix::event::{EventfdFlags, PollFd, PollFlags, eventfd, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, Result as Sys};
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};
use rustix::process::{self, DumpableBehavior, Pid, WaitOptions};

use crate::error::{Error, Failure, Step};
use crate::landlock::Ruleset;
use crate::layout::{self, Node};
use crate::program::Program;
use crate::{Identity, Layers, Network, PROXY_PORT, Plan, channel, mounts, sys};

/// A plan in the form that needs no allocation to carry out.
pub struct Init<'a> {
    nodes: Vec<Node<'a>>,
    program: Program,
    layers: Layers,
    proxied: bool,
    /// Kept here, so that it holds even while the caller is suspended.
    deadline: Instant,
    /// The lines that map the caller's user and group to themselves.
    id_maps: [String; 2],
}

impl<'a> Init<'a> {
    pub fn prepare(plan: &'a Plan<'a>, layers: Layers) -> Result<Self, Error> {
        let (uid, gid) = plan.identity.ids();
        Ok(Self {
            nodes: layout::arrange(&plan.entries, plan.identity != Identity::Caller)?,
            program: Program::prepare(plan, layers)?,
            layers,
            deadline: Instant::now() + plan.limits.time,
            proxied: plan.network == Network::Proxied,
            id_maps: [uid, gid].map(|id| format!("{id} {id} 1")),
        })
    }

    /// Forks pid 1, which gets the program's two outputs and its side of the channel.
    pub fn spawn(&self, descriptors: [BorrowedFd; 3]) -> Result<Pid, Error> {
        // The program's process makes the other namespaces, unless pid 1 has to listen in one.
        let namespaces = (libc::CLONE_NEWNS | libc::CLONE_NEWPID)
            | if self.proxied { libc::CLONE_NEWNET } else { 0 }
            | if self.layers.user_namespace { libc::CLONE_NEWUSER } else { 0 };
        // SAFETY: the child runs only `live`, which neither allocates nor locks, and then exits.
        if let Some(pid) = unsafe { sys::fork_into(namespaces) }.step("create namespaces")? {
            return Ok(pid);
        }
        // SAFETY: the child never returns to the owners of the other descriptors.
        if let Ok(channel) = unsafe { sys::keep_only(descriptors) } {
            channel::report_failure(channel, self.live(channel));
        }
        sys::exit()
    }

    fn live(&self, channel: BorrowedFd) -> Result<Infallible, Failure<'_>> {
        sys::default_signals();
        process::umask(Mode::empty());
        if self.layers.user_namespace {
            self.map_caller().step("map the user into its namespace")?;
        }
        // When memory runs out, the cage goes before any service of the host. Some containers forbid saying so.
        let _ = write_setting(c"/proc/self/oom_score_adj", "1000");
        let ruleset = Ruleset::new(self.layers.landlock).step("create a Landlock ruleset")?;
        let children = sys::watch_children().step("watch the cage's processes")?;
        let built = eventfd(0, EventfdFlags::CLOEXEC).step("make a signal")?;

        // A network namespace takes as long as all the mounts, so the two are made side by side.
        let program = || channel::report_failure(channel, self.program.start(&ruleset, built.as_fd()));
        let init = |program| match self.build(&ruleset, built.as_fd(), channel) {
            Ok(()) => supervise(program, children.as_fd(), channel, self.deadline),
            Err(failure) => channel::report_failure(channel, Err(failure)),
        };
        sys::split(&program, init).step("fork the program")
    }

    fn build(&self, ruleset: &Ruleset, built: BorrowedFd, channel: BorrowedFd) -> Result<(), Failure<'_>> {
        let listener = self.proxied.then(listen).transpose().step("listen on the cage's loopback")?;
        let root = mounts::Builder { ruleset, owner: self.program.owner }.build(&self.nodes)?;
        if self.layers.mounts {
            mounts::enter(root.as_fd())?;
        }
        rustix::io::write(built, &1u64.to_ne_bytes()).step("release the program")?;
        channel::report_started(channel, root.as_fd(), listener.as_ref().map(AsFd::as_fd));
        Ok(())
    }

    fn map_caller(&self) -> Sys<()> {
        // A process that may not be dumped does not own its files in /proc.
        process::set_dumpable_behavior(DumpableBehavior::Dumpable)?;
        write_setting(c"/proc/self/setgroups", "deny")?;
        write_setting(c"/proc/self/uid_map", &self.id_maps[0])?;
        write_setting(c"/proc/self/gid_map", &self.id_maps[1])
    }
}

fn write_setting(path: &CStr, value: &str) -> Sys<()> {
    let file = rustix::fs::open(path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    rustix::io::write(file, value.as_bytes()).map(drop)
}

fn listen() -> Sys<OwnedFd> {
    let socket = net::socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
    sys::raise_loopback(socket.as_fd())?;
    net::bind(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, PROXY_PORT))?;
    net::listen(&socket, 128)?;
    Ok(socket)
}

fn supervise(program: Pid, children: BorrowedFd, channel: BorrowedFd, deadline: Instant) {
    let status = reap_until_end(program, children, channel, deadline);
    end_the_rest();
    channel::report_ended(channel, status);
    // Whoever lets go of the mounts last waits for the kernel to free them. Let that not be the caller.
    let _ = rustix::io::read(channel, &mut [0]);
}

/// The program's wait status, or `None` if the deadline passes or the caller hangs up first.
fn reap_until_end(program: Pid, children: BorrowedFd, channel: BorrowedFd, deadline: Instant) -> Option<i32> {
    loop {
        let mut watched = [children, channel].map(|descriptor| PollFd::from_borrowed_fd(descriptor, PollFlags::IN));
        let time_left = deadline.checked_duration_since(Instant::now())?.try_into().ok()?;
        rustix::io::retry_on_intr(|| poll(&mut watched, Some(&time_left))).ok()?;
        if !watched[1].revents().is_empty() {
            return None;
        }
        let _ = rustix::io::read(children, &mut [0; size_of::<libc::signalfd_siginfo>()]);
        while let Some((pid, status)) = process::wait(WaitOptions::NOHANG).ok()? {
            if pid == program {
                return Some(status.as_raw());
            }
        }
    }
}

/// Every process of the cage descends from pid 1, so none is left once it has no child.
fn end_the_rest() {
    let any_kind = WaitOptions::from_bits_retain(libc::__WALL as u32);
    let has_children = |options| !matches!(process::wait(any_kind | options), Err(Errno::CHILD));
    if has_children(WaitOptions::NOHANG) {
        sys::kill_namespace();
        while has_children(WaitOptions::empty()) {}
    }
}
