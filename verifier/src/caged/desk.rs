//! Judges a chore's asks and requests, has them run, and sends the answers back into the cage.

use std::fs::File;
use std::io::{self, PipeReader, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::sync::mpsc::Receiver;

use aromba_catalog::commands::{ACTIONS, READ_ONLY};
use aromba_catalog::grant::Grant;
use aromba_catalog::limits;
use aromba_catalog::params::Values;
use rustix::fs::{AtFlags, Mode, OFlags};

use super::Call;
use super::calls::{Spoken, Verb, recorded};
use super::output::clean;
use super::outside::{self, Answer};

/// How much of a refused call the receipt keeps.
const WORDS_RECORDED: usize = 32;
const BYTES_RECORDED: usize = 200;

pub struct Desk<'a> {
    pub grant: &'a Grant,
    pub params: &'a Values,
    pub secrets: &'a [String],
}

/// The way back into a cage.
pub struct Line {
    /// Holds a FIFO for each caller that waits, named by its pid. The program can write there too.
    pub replies: OwnedFd,
    /// Becomes readable when the cage has ended.
    pub cage_gone: PipeReader,
}

impl Desk<'_> {
    /// Answers until the queue closes. Without a line, nothing is run.
    pub fn answer_all(&self, queue: Receiver<Spoken>, line: Option<Line>) -> Vec<(Verb, Call)> {
        let mut calls = Vec::new();
        for spoken in queue {
            let answer = self.answer(&spoken, line.as_ref());
            if let Some(line) = &line {
                // A caller that has gone, as after `timeout 1 ask …`, misses its answer.
                let _ = line.reply(spoken.caller, &self.reply_for(spoken.verb, &answer));
            }
            if !spoken.is_one_too_many {
                let words = spoken.words.iter().take(WORDS_RECORDED);
                let words = words.map(|word| recorded(word, self.secrets, BYTES_RECORDED)).collect();
                let note = answer.note.map(|note| recorded(&note, self.secrets, 2 * BYTES_RECORDED));
                calls.push((spoken.verb, Call { words, ran: answer.ran, status: answer.status, note }));
            }
        }
        calls
    }

    fn answer(&self, spoken: &Spoken, line: Option<&Line>) -> Answer {
        let (table, declared, time) = match spoken.verb {
            Verb::Ask => (&READ_ONLY, &self.grant.asks, limits::ASK_TIME),
            Verb::Request => (&ACTIONS, &self.grant.requests, limits::REQUEST_TIME),
        };
        if spoken.is_one_too_many {
            return Answer::refusal(format!("a run may make {} asks and requests", limits::CALLS_PER_RUN));
        }
        match (table.judge(declared, self.params, &spoken.words), line) {
            (Err(refusal), _) => Answer::refusal(refusal.message),
            (Ok(_), Some(line)) => outside::run(&spoken.words, time, line.cage_gone.as_fd()),
            (Ok(_), None) => Answer::refusal("nobody waited for the answer".into()),
        }
    }

    /// One shell command, so that the caller has read all of it before it prints any.
    fn reply_for(&self, verb: Verb, answer: &Answer) -> String {
        let [stdout, mut stderr] =
            answer.streams.each_ref().map(|(bytes, was_cut)| clean(bytes, *was_cut, self.secrets, usize::MAX).0);
        if let Some(note) = &answer.note {
            let verb = if verb == Verb::Ask { READ_ONLY.verb } else { ACTIONS.verb };
            stderr += &format!("{verb}: {note}\n");
        }
        let [stdout, stderr] = [stdout, stderr].map(|text| text.replace('\0', "").replace('\'', r"'\''"));
        format!("{{ printf %s '{stdout}'; printf %s '{stderr}' >&2; exit {}; }}\n", answer.status)
    }
}

impl Line {
    /// Ends at the latest with the cage, whose processes are the FIFO's only readers.
    fn reply(&self, caller: u32, reply: &str) -> io::Result<()> {
        let name = caller.to_string();
        let flags = OFlags::WRONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let opened = rustix::fs::openat(&self.replies, &name, flags, Mode::empty());
        rustix::fs::unlinkat(&self.replies, &name, AtFlags::empty())?;
        let mut fifo = File::from(opened?);
        if !fifo.metadata()?.file_type().is_fifo() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        rustix::fs::fcntl_setfl(&fifo, OFlags::empty())?;
        fifo.write_all(reply.as_bytes())
    }
}
