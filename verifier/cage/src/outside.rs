//! Ties for commands that run outside any cage.

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::io::Errno;
use rustix::process::{self, Signal};

/// Gives the command a session of its own, so that neither a terminal nor the caller's death reaches it.
pub fn detach(command: &mut Command) -> &mut Command {
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(|| Ok(process::setsid().map(drop)?)) }
}

/// As [`detach`], but the command is killed when the thread that spawned it ends.
pub fn tether(command: &mut Command) -> &mut Command {
    let caller = process::getpid();
    let die_with_caller = move || {
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if process::getppid() == Some(caller) { Ok(()) } else { Err(Errno::SRCH.into()) }
    };
    // SAFETY: the closure makes two system calls.
    unsafe { detach(command).pre_exec(die_with_caller) }
}
