//! A running worker. No read or write on it waits past a deadline.

use std::ffi::OsStr;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use std::{env, fmt};

use aromba_cage::Cores;
use aromba_catalog::{Error, Result};
use aromba_io::PathContext;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::Pid;

use super::apart::{self, Apart};
use super::wire::{self, Frame, Request};

/// All that the worker is told of the caller's environment, in either case.
const VARIABLES: &[&str] = &["http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir"];

pub struct Process {
    child: Child,
    answers: UnixStream,
    body: Vec<u8>,
    cores: Option<Cores>,
}

impl Process {
    pub fn start(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>, input: Stdio) -> Result<Self> {
        let program = env::current_exe().at("find", "/proc/self/exe")?.with_file_name("aromba-worker");
        let is_passed = |name: &OsStr| VARIABLES.iter().any(|passed| name.eq_ignore_ascii_case(passed));
        let mut command = Command::new(&program);
        command.args(arguments).env_clear().envs(env::vars_os().filter(|(name, _)| is_passed(name)));
        // Unlike a pipe, a socket lets one side copy out while the other copies in.
        let (answers, theirs) = UnixStream::pair().at("make a socket for", &program)?;
        let _ = rustix::net::sockopt::set_socket_send_buffer_size(&theirs, wire::BUFFERED);
        // A socket can seem ready and have nothing to read.
        answers.set_nonblocking(true).at("make a socket for", &program)?;
        let cores = apart::idle_cores();
        // It gets no descriptor of the terminal.
        let child =
            command.stdin(input).stdout(OwnedFd::from(theirs)).stderr(Stdio::null()).spawn().map_err(|error| {
                let message = format!("cannot start {}: {error}", program.display());
                Error::new("worker-missing", message, "install aromba-worker in the same folder as aromba-verify")
            })?;
        Ok(Self { child, answers, body: Vec::new(), cores })
    }

    pub fn keep_apart(&self) -> Option<Apart> {
        self.cores.map(|cores| Apart::new(Pid::from_child(&self.child), cores))
    }

    pub fn send(&mut self, request: &Request, deadline: Instant) -> Result<()> {
        let line = serde_json::to_string(request).map_err(broken)? + "\n";
        let requests = self.child.stdin.as_ref().expect("a worker that fetches has a pipe for its input");
        // A pipe that is ready takes this much without blocking.
        for part in line.as_bytes().chunks(rustix::pipe::PIPE_BUF) {
            // If the worker has ended or hangs, the answer will show it.
            if !is_ready(requests, PollFlags::OUT, deadline)? || rustix::io::write(requests, part).is_err() {
                break;
            }
        }
        Ok(())
    }

    /// The next frame, or `None` at the deadline.
    pub fn receive(&mut self, deadline: Instant) -> Result<Option<Frame<'_>>> {
        let mut head = [0; wire::HEAD];
        if !fill(&self.answers, &mut head, deadline)? {
            return Ok(None);
        }
        let length = Frame::length(head).ok_or_else(|| broken("its answer is too long"))?;
        self.body.resize(length.max(self.body.len()), 0);
        if !fill(&self.answers, &mut self.body[..length], deadline)? {
            return Ok(None);
        }
        Frame::parse(head, &self.body[..length]).map(Some).ok_or_else(|| broken("its answer is malformed"))
    }

    /// What it has written can still be received.
    pub fn stop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // No command waits while the kernel takes the worker apart.
        let _ = self.child.kill();
    }
}

fn fill(answers: &UnixStream, mut buffer: &mut [u8], deadline: Instant) -> Result<bool> {
    while !buffer.is_empty() {
        if !is_ready(answers, PollFlags::IN, deadline)? {
            return Ok(false);
        }
        match rustix::io::read(answers, &mut *buffer) {
            Ok(0) => return Err(broken("it ended without an answer")),
            Err(Errno::AGAIN) => {}
            read => buffer = &mut buffer[read.map_err(broken)?..],
        }
    }
    Ok(true)
}

fn is_ready(pipe: impl AsFd, flags: PollFlags, deadline: Instant) -> Result<bool> {
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        match poll(&mut [PollFd::new(&pipe, flags)], Timespec::try_from(left).ok().as_ref()) {
            Ok(0) | Err(Errno::INTR) => {}
            other => return other.map(|_| true).map_err(broken),
        }
    }
    Ok(false)
}

pub fn broken(cause: impl fmt::Display) -> Error {
    let hint = "try again; aromba-worker and aromba-verify must come from the same release";
    Error::new("worker-failed", format!("aromba-worker failed: {cause}"), hint)
}
