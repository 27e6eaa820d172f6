//! The three ways to reach the owner: ntfy, a webhook and a command.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use aromba_catalog::{Error, Result, limits, text};
use aromba_io::PathContext;
use jiff::Timestamp;
use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Concern, Kind};
use crate::store::config::Config;
use crate::store::document::Format;
use crate::worker::Worker;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Began,
    Cleared,
    Test,
}

/// One message. This is also the body that a webhook gets.
#[derive(Debug, Serialize, Deserialize)]
pub struct Notice {
    format: Format,
    event: Event,
    host: String,
    at: Timestamp,
    /// Made of names alone, so that it is fit for a header.
    title: String,
    /// The whole message, title included.
    text: String,
    concern: Option<Concern>,
}

impl Notice {
    pub fn test() -> Self {
        Self::new(Event::Test, "Aromba can reach you".into(), "This is a test. Alerts will arrive the same way.", None)
    }

    pub fn about(event: Event, concern: &Concern) -> Self {
        let what = match (event, concern.kind) {
            (Event::Cleared, Kind::Alert) => "has cleared an alert",
            (Event::Cleared, Kind::Failure) => "works again",
            (Event::Cleared, Kind::Waiting) => "no longer waits",
            (_, Kind::Alert) => "raised an alert",
            (_, Kind::Failure) => "failed",
            (_, Kind::Waiting) => "waits for approval",
        };
        let was = if event == Event::Cleared { "It was: " } else { "" };
        let place = concern.target.as_ref().map(|target| format!("{target}: ")).unwrap_or_default();
        let message = format!("{was}{place}{}", concern.text);
        Self::new(event, format!("{} {what}", concern.subject), &message, Some(concern.clone()))
    }

    fn new(event: Event, headline: String, message: &str, concern: Option<Concern>) -> Self {
        let mut host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        host.retain(|c| c.is_ascii_graphic());
        let title = format!("{host}: {headline}");
        let message = text::printable(message);
        let text = format!("{title}\n{}", &message[..message.floor_char_boundary(limits::NOTICE_BYTES)]);
        Self { format: Format, event, host, at: Timestamp::now(), title, text, concern }
    }

    fn message(&self) -> &str {
        self.text.split_once('\n').map_or("", |(_, message)| message)
    }
}

pub enum Channel {
    Ntfy(Worker, String),
    Webhook(Worker, String),
    Command(String),
}

impl Channel {
    pub fn of(config: &Config) -> Option<Self> {
        let notify = config.notify.as_deref()?;
        let worker = || Worker::new(config.ca_file.as_deref());
        let is_ntfy_host = |host: &str| host.rsplit('@').next().is_some_and(|name| name.starts_with("ntfy."));
        Some(match notify.strip_prefix("ntfy+") {
            Some(url) if text::is_web_address(url) => Self::Ntfy(worker(), url.into()),
            _ if !text::is_web_address(notify) => Self::Command(notify.into()),
            _ if notify.split('/').nth(2).is_some_and(is_ntfy_host) => Self::Ntfy(worker(), notify.into()),
            _ => Self::Webhook(worker(), notify.into()),
        })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Ntfy(..) => "ntfy",
            Self::Webhook(..) => "webhook",
            Self::Command(_) => "command",
        }
    }

    pub fn send(&mut self, notice: &Notice) -> Result<()> {
        match self {
            Self::Ntfy(worker, url) => {
                let (priority, tag) =
                    if notice.event == Event::Began { ("high", "warning") } else { ("default", "white_check_mark") };
                worker.post(url, &[("Title", &notice.title), ("Priority", priority), ("Tags", tag)], notice.message())
            }
            Self::Webhook(worker, url) => {
                worker.post(url, &[("Content-Type", "application/json")], json!(notice).to_string())
            }
            Self::Command(command) => run(command, notice),
        }
    }
}

/// The shell sees the owner's command alone. The notice reaches it as input and variables.
fn run(command: &str, notice: &Notice) -> Result<()> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::null());
    shell.env("AROMBA_TITLE", &notice.title).env("AROMBA_NOTICE", json!(notice).to_string());
    let mut child = aromba_cage::tether(&mut shell).spawn().at("run", "/bin/sh")?;
    // A notice is smaller than a pipe, and the command is free not to read it.
    let _ = child.stdin.take().map(|mut input| input.write_all(format!("{}\n", notice.text).as_bytes()));
    let started = Instant::now();
    let fault = loop {
        match child.try_wait().at("wait for", "/bin/sh")? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => break format!("ended with {status}"),
            None if started.elapsed() < limits::NOTIFY_TIME => std::thread::sleep(Duration::from_millis(5)),
            None => {
                let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
                let _ = child.wait();
                break format!("took more than {} s", limits::NOTIFY_TIME.as_secs());
            }
        }
    };
    Err(Error::new("notify-failed", format!("the notify command {fault}"), "see `aromba-verify config notify`"))
}
