//! A running cage, as its caller sees it.

use std::mem::MaybeUninit;
use std::net::TcpListener;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::io::{Errno, retry_on_intr};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::{Pid, WaitOptions, waitpid};

use crate::error::{Error, Step};
use crate::init::Init;
use crate::{Access, Identity, Limits, Network, Plan, What, census, channel, landlock};

/// How often the limits are measured. A fork bomb makes a few hundred processes in this time.
const TICK: Duration = Duration::from_millis(25);

/// Each cage's pid 1 is reaped by a later start, so that no run waits for the kernel to take its cage apart.
static UNREAPED: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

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
    /// Last, so that it closes after every descriptor on the cage's mounts.
    channel: OwnedFd,
}

/// Builds the cage and starts its program. If its last steps fail, the error comes from [`Cage::wait`].
pub fn start(plan: &Plan) -> Result<Cage, Error> {
    start_with(plan, Layers::of(plan, landlock::abi()))
}

pub(crate) fn start_with(plan: &Plan, layers: Layers) -> Result<Cage, Error> {
    let init = Init::prepare(plan, layers)?;
    let (channel, their_channel) = channel::pair().step("make the cage's channel")?;
    let pipe = || output_pipe().step("make a pipe");
    let (stdout, their_stdout) = pipe()?;
    let (stderr, their_stderr) = (!plan.merge_stderr).then(pipe).transpose()?.unzip();
    let theirs = [&their_stdout, their_stderr.as_ref().unwrap_or(&their_stdout), &their_channel];
    remember(init.spawn(theirs.map(AsFd::as_fd))?);
    drop((their_stdout, their_stderr, their_channel));

    let (root, listener) = channel::await_start(channel.as_fd())?;
    let streams = [(Stream::Stdout, stdout)].into_iter().chain(stderr.map(|pipe| (Stream::Stderr, pipe))).collect();
    let (listener, limits) = (listener.map(TcpListener::from), plan.limits);
    let mut cage = Cage { layers, listener, limits, streams, scratch: Vec::new(), root, channel };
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

/// Reading never blocks, since a program can open its own output and drain it first.
fn output_pipe() -> Result<(OwnedFd, OwnedFd), Errno> {
    let (ours, theirs) = pipe_with(PipeFlags::CLOEXEC)?;
    rustix::fs::fcntl_setfl(&ours, OFlags::NONBLOCK)?;
    Ok((ours, theirs))
}

fn remember(init: Pid) {
    let mut unreaped = UNREAPED.lock().unwrap_or_else(PoisonError::into_inner);
    unreaped.retain(|&earlier| matches!(waitpid(Some(earlier), WaitOptions::NOHANG), Ok(None)));
    unreaped.push(init);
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
                    rustix::net::shutdown(&self.channel, rustix::net::Shutdown::Write).step("stop the cage")?;
                }
            }
        }
        let status = channel::await_end(self.channel.as_fd())?;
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
        let descriptors = [&self.channel].into_iter().chain(self.streams.iter().map(|(_, pipe)| pipe));
        let mut watched: Vec<_> = descriptors.map(|descriptor| PollFd::new(descriptor, PollFlags::IN)).collect();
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
