//! A person at a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

use crate::Ran;

pub struct Terminal {
    command: String,
    child: Child,
    keyboard: File,
    screen: Vec<u8>,
    /// How much of the screen earlier prompts have used up.
    answered: usize,
}

impl Terminal {
    pub fn start(mut command: Command) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let keyboard = openpt(flags).unwrap();
        unlockpt(&keyboard).unwrap();
        let line = || ioctl_tiocgptpeer(&keyboard, flags).unwrap();
        let child = command.stdin(line()).stdout(line()).stderr(line()).spawn().unwrap();
        Self { command: format!("{command:?}"), child, keyboard: keyboard.into(), screen: Vec::new(), answered: 0 }
    }

    /// Waits for a prompt, then types a line.
    #[track_caller]
    pub fn answer(mut self, prompt: &str, line: &str) -> Self {
        while !String::from_utf8_lossy(&self.screen[self.answered..]).contains(prompt) {
            assert!(self.read_more(), "expected the prompt {prompt:?} on:\n{}", self.text());
        }
        self.answered = self.screen.len();
        self.keyboard.write_all(format!("{line}\n").as_bytes()).unwrap();
        self
    }

    /// Waits for the end. All that was on the screen is in `stdout`.
    pub fn finish(mut self) -> Ran {
        while self.read_more() {}
        let code = self.child.wait().unwrap().code();
        Ran { command: self.command.clone(), code, stdout: self.text(), stderr: String::new() }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.screen).replace("\r\n", "\n")
    }

    /// False once the program has ended.
    fn read_more(&mut self) -> bool {
        let patience = Timespec { tv_sec: 120, tv_nsec: 0 };
        let ready = poll(&mut [PollFd::new(&self.keyboard, PollFlags::IN)], Some(&patience)).unwrap();
        assert!(ready > 0, "{} waits for an answer that nobody gives:\n{}", self.command, self.text());
        let mut piece = [0; 4096];
        let length = self.keyboard.read(&mut piece).unwrap_or(0);
        self.screen.extend(&piece[..length]);
        length > 0
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
