//! A running cage, as its caller sees it.

use std::mem::MaybeUninit;
use std::net::TcpListener;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::io::{Errno, retry_on_intr};

use crate::error::{Error, Step};
use crate::frame::{Frame, Tie};
use crate::orders::Orders;
use crate::{Access, Identity, Limits, Network, Plan, What, census, channel, landlock};

/// How often the limits are measured. A fork bomb makes a few hundred processes in this time.
const TICK: Duration = Duration::from_millis(25);

/// The walls that stand around a program, besides its own mount, pid, ipc and uts namespaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layers {
    pub user_namespace: bool,
    pub network_namespace: bool,
    pub mounts: bool,
    pub seccomp: bool,
    /// The Landlock ABI in force, or 0.
    pub landlock: u32,
    /// The Landlock ABI that the kernel offers, or 0.
    pub landlock_offered: u32,
}

impl Layers {
    /// Those of most plans that this user makes.
    pub(crate) fn usual() -> Self {
        let landlock = landlock::abi();
        let user_namespace = !rustix::process::geteuid().is_root();
        Self {
            user_namespace,
            network_namespace: true,
            mounts: true,
            seccomp: true,
            landlock,
            landlock_offered: landlock,
        }
    }

    pub(crate) fn of(plan: &Plan, landlock_offered: u32) -> Self {
        let writes = || plan.entries.iter().any(|entry| matches!(entry.what, What::Host { access: Access::Write, .. }));
        Self {
            user_namespace: plan.identity == Identity::Caller,
            network_namespace: plan.network != Network::Host,
            mounts: true,
            seccomp: true,
            // ABI 1 refuses every rename between two folders.
            landlock: if landlock_offered == 1 && writes() { 0 } else { landlock_offered },
            landlock_offered,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
    Inbox,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signaled(i32),
    TimedOut,
    TooManyTasks,
    TooMuchOutput,
    ScratchFull,
    /// At the caller's word.
    Stopped,
}

/// Dropping this, or the death of the process that holds it, ends every process in the cage.
pub struct Cage {
    pub layers: Layers,
    /// With [`Network::Proxied`], what the program reaches at the proxy's port.
    pub listener: Option<TcpListener>,
    limits: Limits,
    streams: Vec<(Stream, OwnedFd)>,
    scratch: Vec<OwnedFd>,
    root: OwnedFd,
    tie: Tie,
}

/// Builds the cage and starts its program. If its last steps fail, the error comes from [`Cage::wait`].
pub fn start(plan: &Plan) -> Result<Cage, Error> {
    start_with(plan, Layers::of(plan, landlock::abi()))
}

pub(crate) fn start_with(plan: &Plan, layers: Layers) -> Result<Cage, Error> {
    let orders = Orders::prepare(plan, layers)?;
    let Frame { stdout, stderr, tie } = Frame::with(layers)?;
    tie.give(orders);

    let (root, listener) = channel::await_start(tie.channel())?;
    let mut streams = vec![(Stream::Stdout, stdout)];
    streams.extend((!plan.merge_stderr).then_some((Stream::Stderr, stderr)));
    let (listener, limits) = (listener.map(TcpListener::from), plan.limits);
    let mut cage = Cage { layers, listener, limits, streams, scratch: Vec::new(), root, tie };
    for entry in &plan.entries {
        match entry.what {
            // Open for writing too, so that it does not read as ended between two senders.
            What::Inbox => cage.streams.push((Stream::Inbox, cage.open(&entry.at, OFlags::RDWR | OFlags::NONBLOCK)?)),
            What::Scratch { .. } => cage.scratch.push(cage.open_folder(&entry.at)?),
            _ => {}
        }
    }
    Ok(cage)
}

impl Cage {
    /// A handle on a folder as the program sees it.
    pub fn open_folder(&self, path: &Path) -> Result<OwnedFd, Error> {
        self.open(path, OFlags::PATH | OFlags::DIRECTORY)
    }

    fn open(&self, path: &Path, flags: OFlags) -> Result<OwnedFd, Error> {
        let inside = ResolveFlags::IN_ROOT | ResolveFlags::NO_SYMLINKS;
        rustix::fs::openat2(&self.root, path, flags | OFlags::CLOEXEC, Mode::empty(), inside)
            .map_err(|cause| Error::new(format!("open the cage's {}", path.display()), cause))
    }

    /// Hands the program's output to `sink` and holds it to its limits, until no process is left in the cage.
    pub fn wait(self, sink: impl FnMut(Stream, &[u8])) -> Result<Ending, Error> {
        self.wait_unless(sink, || false)
    }

    /// As [`Self::wait`], with one more limit that the caller measures.
    pub fn wait_unless(
        self,
        mut sink: impl FnMut(Stream, &[u8]),
        mut must_stop: impl FnMut() -> bool,
    ) -> Result<Ending, Error> {
        let mut passed = None;
        let mut output_bytes = 0;
        let mut measured = Instant::now();
        loop {
            let (bytes, has_ended) = self.pump(&mut sink).step("read the program's output")?;
            output_bytes += bytes;
            if has_ended && bytes == 0 {
                break;
            }
            let is_due = measured.elapsed() >= TICK && !has_ended;
            if passed.is_none() && (is_due || output_bytes > self.limits.output_bytes) {
                measured = Instant::now();
                passed = self.passed_limit(output_bytes).step("measure the cage")?;
                passed = passed.or_else(|| must_stop().then_some(Ending::Stopped));
                if passed.is_some() {
                    self.tie.cut().step("stop the cage")?;
                }
            }
        }
        let status = channel::await_end(self.tie.channel())?;
        Ok(match (passed, status) {
            (Some(limit), _) => limit,
            // A program that ends between two measurements may have lost data to a full folder all the same.
            _ if self.has_full_scratch().step("measure the cage")? => Ending::ScratchFull,
            (None, None) => Ending::TimedOut,
            (None, Some(status)) => {
                status.code().map_or(Ending::Signaled(status.signal().unwrap_or(0)), Ending::Exited)
            }
        })
    }

    /// Waits up to a tick. Returns the bytes read, and whether the cage had ended before they were.
    fn pump(&self, sink: &mut impl FnMut(Stream, &[u8])) -> Result<(u64, bool), Errno> {
        let descriptors = [self.tie.channel()].into_iter().chain(self.streams.iter().map(|(_, pipe)| pipe.as_fd()));
        let mut watched: Vec<_> =
            descriptors.map(|descriptor| PollFd::from_borrowed_fd(descriptor, PollFlags::IN)).collect();
        retry_on_intr(|| poll(&mut watched, Timespec::try_from(TICK).ok().as_ref()))?;
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut total = 0;
        for ((stream, pipe), watch) in self.streams.iter().zip(&watched[1..]) {
            if watch.revents().contains(PollFlags::IN) {
                match rustix::io::read(pipe, &mut buffer) {
                    Ok((bytes, _)) => {
                        total += bytes.len() as u64;
                        sink(*stream, bytes);
                    }
                    Err(Errno::AGAIN) => {}
                    Err(errno) => return Err(errno),
                }
            }
        }
        Ok((total, !watched[0].revents().is_empty()))
    }

    fn passed_limit(&self, output_bytes: u64) -> Result<Option<Ending>, Errno> {
        Ok(if output_bytes > self.limits.output_bytes {
            Some(Ending::TooMuchOutput)
        } else if census::has_more_tasks(self.root.as_fd(), self.limits.tasks)? {
            Some(Ending::TooManyTasks)
        } else {
            self.has_full_scratch()?.then_some(Ending::ScratchFull)
        })
    }

    fn has_full_scratch(&self) -> Result<bool, Errno> {
        self.scratch.iter().try_fold(false, |any, folder| Ok(any || census::is_full(folder.as_fd())?))
    }
}
