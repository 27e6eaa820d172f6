//! Pid 1 of a cage: builds it, starts the program, and sees that nothing outlives either the program or the caller.

use std::convert::Infallible;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Instant;

use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec, eventfd, poll};
use rustix::fs::{self, CWD, Mode, OFlags};
use rustix::io::{Errno, Result as Sys, retry_on_intr};
use rustix::process::{self, DumpableBehavior, WaitOptions};

use crate::error::{Failure, Step};
use crate::frame::Shared;
use crate::landlock::Ruleset;
use crate::launcher::Launcher;
use crate::orders::Orders;
use crate::task::{self, Stack};
use crate::{Identity, channel, mounts, sys};

/// How long pid 1 waits for the caller to exit, once the cage is empty.
const LINGER: Timespec = Timespec { tv_sec: 0, tv_nsec: 5_000_000 };

/// Starts pid 1, and lends it this thread's `errno` and all the memory that it uses, until it has ended.
/// It gets the program's two outputs and its side of the channel.
pub fn host(shared: &Shared, descriptors: [OwnedFd; 3]) {
    let layers = shared.layers;
    let numbers = descriptors.each_ref().map(AsRawFd::as_raw_fd);
    let stacks = match Stack::three() {
        Ok(stacks) => stacks,
        Err(errno) => return channel::report_failure(descriptors[2].as_fd(), Err(errno).step("make a stack")),
    };
    let (uid, gid) = Identity::Caller.ids();
    let id_maps = layers.user_namespace.then(|| [uid, gid].map(|id| format!("{id} {id} 1")));
    let init = || {
        // SAFETY: the child never returns to the owners of the other descriptors.
        if let Ok(channel) = unsafe { sys::keep_only(numbers) } {
            channel::report_failure(channel, Init { shared, channel }.live(id_maps.as_ref(), &stacks));
        }
    };
    let namespaces =
        libc::CLONE_NEWNS | libc::CLONE_NEWPID | if layers.user_namespace { libc::CLONE_NEWUSER } else { 0 };
    // SAFETY: `init` neither allocates nor locks, and this thread only closes and waits until every process is gone.
    match unsafe { task::spawn(&init, &stacks[0], namespaces) } {
        Ok(init) => {
            drop(descriptors);
            let _ = retry_on_intr(|| process::waitpid(init, WaitOptions::empty()));
        }
        Err(errno) => channel::report_failure(descriptors[2].as_fd(), Err(errno).step("create namespaces")),
    }
}

struct Init<'a> {
    shared: &'a Shared,
    channel: BorrowedFd<'a>,
}

impl<'a> Init<'a> {
    fn live(&self, id_maps: Option<&[String; 2]>, stacks: &[Stack; 3]) -> Result<Infallible, Failure<'a>> {
        let Self { shared, channel } = *self;
        sys::default_signals();
        process::umask(Mode::empty());
        id_maps.map_or(Ok(()), map_caller).step("map the user into its namespace")?;
        let ruleset = Ruleset::new(shared.layers.landlock).step("create a Landlock ruleset")?;
        let children = sys::watch_children().step("watch the cage's processes")?;
        let turns = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::SEMAPHORE).step("make a signal")?;
        let root = mounts::begin(&ruleset)?;
        let launcher = Launcher {
            shared,
            channel,
            ruleset: &ruleset,
            root: root.as_fd(),
            turns: turns.as_fd(),
            host_proc: fs::open(c"/proc", OFlags::PATH | OFlags::CLOEXEC, Mode::empty()),
            program: AtomicI32::new(0),
        };
        let launch = || launcher.live(&stacks[2]);
        // SAFETY: `launch` neither allocates nor locks, and once it has started this frame is never left.
        let launched = unsafe { task::spawn(&launch, &stacks[1], 0) }.step("fork the program")?;
        shared.cores.send_away(launched);
        match self.build(&launcher) {
            Ok(deadline) => supervise(&launcher.program, children.as_fd(), channel, deadline),
            Err(failure) => channel::report_failure(channel, Err(failure)),
        }
        sys::exit()
    }

    /// Gives the program's deadline.
    fn build(&self, launcher: &Launcher) -> Result<Instant, Failure<'a>> {
        if self.shared.orders.get().is_some() {
            // The launcher would do this, but only gets its turn once this process sleeps.
            self.shared.cores.keep_on_callers(None);
        }
        channel::await_orders(self.channel);
        let Orders { nodes, program, deadline } =
            self.shared.orders.get().ok_or(Errno::PIPE).step("receive the plan")?;
        launcher.give_turn()?;
        mounts::Builder { ruleset: launcher.ruleset, owner: program.owner }.finish(launcher.root, nodes)?;
        if self.shared.layers.mounts {
            mounts::enter(launcher.root)?;
        }
        launcher.give_turn()?;
        self.shared.cores.allow_all();
        Ok(*deadline)
    }
}

/// The lines map the caller's user and group to themselves.
fn map_caller([user, group]: &[String; 2]) -> Sys<()> {
    // A process that may not be dumped does not own its files in /proc.
    process::set_dumpable_behavior(DumpableBehavior::Dumpable)?;
    sys::write_setting(CWD, c"/proc/self/setgroups", "deny")?;
    sys::write_setting(CWD, c"/proc/self/uid_map", user)?;
    sys::write_setting(CWD, c"/proc/self/gid_map", group)
}

fn supervise(program: &AtomicI32, children: BorrowedFd, channel: BorrowedFd, deadline: Instant) {
    let status = reap_until_end(program, children, channel, deadline);
    end_the_rest();
    channel::report_ended(channel, status);
    // The mounts come apart when this process ends, and the caller may have yet to look at them.
    let _ = rustix::io::read(channel, &mut [0]);
    // Whoever lets go of the mounts and the memory last waits for the kernel to free them. Let that not be a caller
    // that is about to exit.
    let _ = poll(&mut [PollFd::from_borrowed_fd(channel, PollFlags::empty())], Some(&LINGER));
}

/// The program's wait status, or `None` if the deadline passes or the caller hangs up first.
fn reap_until_end(program: &AtomicI32, children: BorrowedFd, channel: BorrowedFd, deadline: Instant) -> Option<i32> {
    loop {
        let mut watched = [children, channel].map(|descriptor| PollFd::from_borrowed_fd(descriptor, PollFlags::IN));
        let time_left = deadline.checked_duration_since(Instant::now())?.try_into().ok()?;
        retry_on_intr(|| poll(&mut watched, Some(&time_left))).ok()?;
        if !watched[1].revents().is_empty() {
            return None;
        }
        let _ = rustix::io::read(children, &mut [0; size_of::<libc::signalfd_siginfo>()]);
        while let Some((pid, status)) = process::wait(WaitOptions::NOHANG).ok()? {
            // While there is no program, it is the launcher that has ended, and none will come.
            if [0, pid.as_raw_pid()].contains(&program.load(Ordering::Acquire)) {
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
