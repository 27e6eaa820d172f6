//! Runs a judged command on the host: directly, under a deadline, and with nothing of the caller's environment.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use aromba_catalog::{limits, text};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{self, Pid, PidfdFlags, Signal};

use super::{SEARCH_PATH, accounts};

// As the shell and `timeout` have them.
const TIMED_OUT: i32 = 124;
const STOPPED: i32 = 125;
const REFUSED: i32 = 126;
const NOT_FOUND: i32 = 127;

const OWN_QUESTION_TIME: Duration = Duration::from_secs(5);
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };

#[derive(Default)]
pub struct Answer {
    pub ran: bool,
    pub status: i32,
    /// Standard output and error, each with whether there was more.
    pub streams: [(Vec<u8>, bool); 2],
    pub note: Option<String>,
}

impl Answer {
    pub fn refusal(reason: String) -> Self {
        Self { status: REFUSED, note: Some(reason), ..Self::default() }
    }
}

pub fn run(words: &[String], time: Duration, cage_gone: BorrowedFd) -> Answer {
    if is_readable(cage_gone) {
        return Answer::refusal("the chore had ended before its turn came".into());
    }
    let started = start(words);
    let ran = started.is_ok();
    started.and_then(|running| running.finish(time, cage_gone)).unwrap_or_else(|error| match error.kind() {
        ErrorKind::NotFound => {
            Answer { status: NOT_FOUND, ..Answer::refusal(format!("{} is not installed", words[0])) }
        }
        _ => Answer { ran, ..Answer::refusal(format!("cannot run {}: {error}", words[0])) },
    })
}

/// Puts a question of the verifier's own. The answer is empty if the program is missing, fails or hangs.
pub fn ask_host(words: &[&str]) -> String {
    let words = Vec::from_iter(words.iter().map(|word| word.to_string()));
    let Ok((never_gone, _held)) = io::pipe() else { return String::new() };
    String::from_utf8_lossy(&run(&words, OWN_QUESTION_TIME, never_gone.as_fd()).streams[0].0).into()
}

fn is_readable(descriptor: BorrowedFd) -> bool {
    poll(&mut [PollFd::new(&descriptor, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
}

struct Running {
    child: Child,
    /// Files in memory, not pipes: a package upgrade must be able to write to them after the verifier has died.
    streams: [File; 2],
    /// Stopping dpkg halfway leaves packages broken.
    must_finish: bool,
}

fn start(words: &[String]) -> io::Result<Running> {
    let changes_packages = |word: &String| ["install", "upgrade", "dist-upgrade"].contains(&word.as_str());
    let must_finish = words[0] == "/usr/bin/apt-get" && words.iter().any(changes_packages);
    let stream = || memfd_create("answer", MemfdFlags::CLOEXEC).map(File::from);
    let streams = [stream()?, stream()?];
    let own = accounts::accounts().into_iter().flatten().find(|account| account.uid == process::geteuid().as_raw());

    let mut command = Command::new(&words[0]);
    if words[0].ends_with("apt-get") {
        // Else a name such as `lib.ssl`, which no package has, would be read as a regular expression.
        command.args(["-o", "APT::Cmd::Pattern-Only=true"]);
    }
    command.args(&words[1..]).current_dir("/").env_clear().envs(own.map(|account| ("HOME", account.home)));
    // The last keeps an upgrade from restarting services that nobody asked it to.
    command.envs([
        ("PATH", SEARCH_PATH),
        ("LC_ALL", "C.UTF-8"),
        ("DEBIAN_FRONTEND", "noninteractive"),
        // dpkg's two defaults, and an answer to its question about an edited configuration file, at which it would fail.
        ("DPKG_FORCE", "security-mac,downgrade,confdef,confold"),
        ("NEEDRESTART_MODE", "l"),
    ]);
    command.stdin(Stdio::null()).stdout(streams[0].try_clone()?).stderr(streams[1].try_clone()?);
    let child =
        if must_finish { aromba_cage::detach(&mut command) } else { aromba_cage::tether(&mut command) }.spawn()?;
    Ok(Running { child, streams, must_finish })
}

impl Running {
    fn finish(mut self, time: Duration, cage_gone: BorrowedFd) -> io::Result<Answer> {
        let mut stopped = None;
        if !self.must_finish {
            let watched = self.watch(time, cage_gone);
            // Not reaped yet, so the group's number is still its own.
            let _ = process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            stopped = watched?;
        }
        let exit = self.child.wait()?;
        let own_status = exit.code().unwrap_or(128 + exit.signal().unwrap_or(0));
        let (status, note) = stopped.map_or((own_status, None), |(status, note)| (status, Some(note)));
        Ok(Answer { ran: true, status, streams: [read_back(&self.streams[0])?, read_back(&self.streams[1])?], note })
    }

    /// Returns when the command has ended, or with the status and reason for stopping it.
    fn watch(&self, time: Duration, cage_gone: BorrowedFd) -> io::Result<Option<(i32, String)>> {
        let (ended, started) =
            (process::pidfd_open(Pid::from_child(&self.child), PidfdFlags::empty())?, Instant::now());
        loop {
            let mut watched = [ended.as_fd(), cage_gone].map(|event| PollFd::from_borrowed_fd(event, PollFlags::IN));
            rustix::io::retry_on_intr(|| poll(&mut watched, Some(&TICK)))?;
            let [has_ended, is_cage_gone] = watched.map(|event| !event.revents().is_empty());
            if self.streams.iter().any(|stream| stream.metadata().is_ok_and(|file| file.len() > limits::ANSWER)) {
                return Ok(Some((STOPPED, format!("the answer was cut at its limit, {}", text::size(limits::ANSWER)))));
            } else if has_ended {
                return Ok(None);
            } else if is_cage_gone {
                return Ok(Some((STOPPED, "stopped, as the chore had ended".into())));
            } else if started.elapsed() > time {
                return Ok(Some((TIMED_OUT, format!("stopped after {} s", time.as_secs()))));
            }
        }
    }
}

fn read_back(mut stream: &File) -> io::Result<(Vec<u8>, bool)> {
    let mut bytes = Vec::new();
    stream.rewind()?;
    stream.take(limits::ANSWER).read_to_end(&mut bytes)?;
    Ok((bytes, stream.metadata()?.len() > limits::ANSWER))
}
