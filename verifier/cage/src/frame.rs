//! A cage that is begun before its plan is known, as its caller sees it.
//!
//! Namespaces take the kernel about as long as reading and checking a skill takes the caller, so the two overlap:
//! a cage begins on another core, and its pid 1 takes over the caller's core while the caller waits.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{self, Mode, OFlags};
use rustix::io::Errno;
use rustix::net::Shutdown;
use rustix::pipe::{PipeFlags, pipe_with};

use crate::cores::Cores;
use crate::error::{Error, Step};
use crate::orders::Orders;
use crate::{Layers, channel, init, task};

static SPARE: Mutex<Option<Frame>> = Mutex::new(None);

fn spare() -> MutexGuard<'static, Option<Frame>> {
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Begins the usual cage in the background, for a [`start`](crate::start) that is likely to follow.
/// It changes only how soon that one is ready.
pub fn warm_up() {
    let mut spare = spare();
    *spare = spare.take().or_else(|| Frame::begin(Layers::usual()).ok());
}

/// Dropping this ends its processes.
pub struct Frame {
    pub stdout: OwnedFd,
    pub stderr: OwnedFd,
    pub tie: Tie,
}

/// What the caller and the cage's processes both see. It lasts until pid 1 has ended.
pub struct Shared {
    pub layers: Layers,
    pub cores: Cores,
    pub orders: OnceLock<Orders>,
    /// Opened before the host's mounts are copied. The kernel marks it when they change.
    mount_table: OnceLock<Result<OwnedFd, Errno>>,
    /// The caller's side.
    channel: OwnedFd,
}

impl Shared {
    fn watch_mounts(&self) {
        self.mount_table.get_or_init(|| fs::open(c"/proc/self/mounts", OFlags::CLOEXEC, Mode::empty()));
    }

    /// Whether it has reported no failure, and its copy of the host's mounts is still true.
    fn is_fit(&self) -> bool {
        let is_quiet =
            |file: &OwnedFd, event| poll(&mut [PollFd::new(file, event)], Some(&Timespec::default())) == Ok(0);
        let is_current = |table: &Result<_, _>| table.as_ref().is_ok_and(|table| is_quiet(table, PollFlags::PRI));
        is_quiet(&self.channel, PollFlags::IN) && self.mount_table.get().is_none_or(is_current)
    }
}

/// The caller's hold on a cage. Dropping it, or the caller's death, ends every process there.
pub struct Tie(Arc<Shared>);

impl Tie {
    pub fn channel(&self) -> BorrowedFd<'_> {
        self.0.channel.as_fd()
    }

    pub fn give(&self, orders: Orders) {
        self.0.orders.get_or_init(|| orders);
        channel::announce_orders(self.channel());
    }

    pub fn cut(&self) -> Result<(), Errno> {
        rustix::net::shutdown(self.channel(), Shutdown::Write)
    }
}

impl Drop for Tie {
    fn drop(&mut self) {
        let _ = self.cut();
    }
}

impl Frame {
    /// The spare one, if it has these layers and is still fit. Otherwise a new one.
    pub fn with(layers: Layers) -> Result<Self, Error> {
        let spare = spare().take().filter(|Frame { tie, .. }| tie.0.layers == layers && tie.0.is_fit());
        spare.map_or_else(|| Self::begin(layers), Ok)
    }

    fn begin(layers: Layers) -> Result<Self, Error> {
        let (channel, their_channel) = channel::pair().step("make the cage's channel")?;
        let (stdout, their_stdout) = output_pipe().step("make a pipe")?;
        let (stderr, their_stderr) = output_pipe().step("make a pipe")?;
        let cores = Cores::of_caller();
        let shared = Arc::new(Shared { layers, cores, orders: OnceLock::new(), mount_table: OnceLock::new(), channel });
        let tie = Tie(shared.clone());
        let host = move || {
            shared.watch_mounts();
            init::host(&shared, [their_stdout, their_stderr, their_channel]);
        };
        task::start_thread(host, cores.away_and_free()).step("start a thread")?;
        Ok(Self { stdout, stderr, tie })
    }
}

/// Reading never blocks, since a program can open its own output and drain it first.
fn output_pipe() -> Result<(OwnedFd, OwnedFd), Errno> {
    let (ours, theirs) = pipe_with(PipeFlags::CLOEXEC)?;
    fs::fcntl_setfl(&ours, OFlags::NONBLOCK)?;
    Ok((ours, theirs))
}
