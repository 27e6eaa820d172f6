//! What happened in a cage. It goes into the receipt, so every text in it is redacted and capped.

use std::fmt;
use std::time::Duration;

use aromba_cage::{Ending, Layers};
use aromba_catalog::{is_default, limits, text};
use serde::{Deserialize, Serialize};

use super::View;
use super::calls::Verb;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    /// `None` if it never began, or has not ended.
    pub end: Option<End>,
    /// The exit status, when the program ended by itself.
    #[serde(rename = "exit_code")]
    pub status: Option<i32>,
    /// Standard output; for a chore, standard error too, in order.
    pub output: String,
    /// The standard error of a tool or capability.
    #[serde(skip_serializing_if = "is_default")]
    pub errors: String,
    /// Whether there was more output than is kept.
    #[serde(skip_serializing_if = "is_default")]
    pub cut: bool,
    pub alerts: Vec<Alert>,
    pub asks: Vec<Call>,
    pub requests: Vec<Call>,
    /// Each `host:port` that the program tried to reach, and may not.
    pub refused_hosts: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub identity: Identity,
    pub layers: Vec<String>,
    pub hidden: Vec<Hidden>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum End {
    Exited,
    Killed,
    TimedOut,
    TooManyProcesses,
    TooMuchOutput,
    TempFolderFull,
    StateTooLarge,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alert {
    /// `default`, unless the chore gave one. A run may raise a key more than once.
    pub key: String,
    pub text: String,
}

/// An ask or a request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub words: Vec<String>,
    /// Whether the command was started.
    pub ran: bool,
    /// What the chore's `ask` or `request` exited with.
    pub status: i32,
    /// Why it was refused or stopped.
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// `reader`, `owner`, `root` or `caller`.
    pub role: String,
    pub uid: u32,
    pub gid: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hidden {
    pub path: String,
    pub why: Why,
}

/// Why a path that a grant covers is out of reach all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    Fenced,
    Aromba,
    LinkLeadsOut,
    HardLink,
    NotWritable,
}

impl Outcome {
    pub(super) fn new(identity: aromba_cage::Identity, layers: Layers, view: &View) -> Self {
        let mut notes = view.notes.clone();
        notes.extend(landlock_note(layers).map(String::from));
        let shown = view.hidden.iter().take(limits::HIDDEN_PATHS_NAMED);
        let hidden: Vec<_> = shown.map(|(path, &why)| Hidden { path: path.display().to_string(), why }).collect();
        if view.hidden.len() > hidden.len() {
            notes.push(format!("{} more paths were hidden", view.hidden.len() - hidden.len()));
        }
        Self { identity: identity.into(), layers: layer_names(layers), hidden, notes, ..Self::default() }
    }

    pub(super) fn end_with(&mut self, ending: Ending, timeout: Duration) {
        let (end, limit) = match ending {
            Ending::Exited(status) => return (self.end, self.status) = (Some(End::Exited), Some(status)),
            Ending::Signaled(signal) => (End::Killed, format!("signal {signal}")),
            Ending::Stopped => (End::StateTooLarge, format!("{} is kept", text::size(limits::STATE_BYTES))),
            Ending::TimedOut => (End::TimedOut, format!("{} s", timeout.as_secs())),
            Ending::TooManyTasks => (End::TooManyProcesses, format!("at most {}", limits::CAGE_TASKS)),
            Ending::TooMuchOutput => (End::TooMuchOutput, format!("at most {}", text::size(limits::CAGE_OUTPUT))),
            Ending::ScratchFull => (End::TempFolderFull, format!("at most {}", text::size(super::plan::temp_bytes()))),
        };
        self.end = Some(end);
        self.notes.push(format!("it {end} ({limit})"));
    }

    pub(super) fn record(&mut self, calls: Vec<(Verb, Call)>) {
        for (verb, call) in calls {
            if verb == Verb::Ask { &mut self.asks } else { &mut self.requests }.push(call);
        }
    }

    /// Whether the program ran to its end, and exited with 0.
    pub fn succeeded(&self) -> bool {
        self.status == Some(0)
    }

    /// Completes "it …".
    pub fn end_in_words(&self) -> String {
        match (self.status, self.end) {
            (Some(status), _) => format!("exited with status {status}"),
            (None, Some(end)) => end.to_string(),
            (None, None) => "did not run to an end".into(),
        }
    }
}

pub fn layer_names(layers: Layers) -> Vec<String> {
    let names = [
        (layers.user_namespace, "user-namespace".into()),
        (true, "namespaces".into()),
        (layers.network_namespace, "network-namespace".into()),
        (layers.mounts, "mounts".into()),
        (layers.landlock > 0, format!("landlock-abi-{}", layers.landlock)),
        (layers.seccomp, "seccomp".into()),
    ];
    names.into_iter().filter_map(|(stands, name)| stands.then_some(name)).collect()
}

fn landlock_note(layers: Layers) -> Option<&'static str> {
    match (layers.landlock, layers.landlock_offered) {
        (0, 0) => Some("this kernel has no Landlock, so the run relied on the other layers"),
        (0, _) => Some("this kernel's Landlock (ABI 1) would refuse renames, so the run relied on the other layers"),
        _ => None,
    }
}

impl From<aromba_cage::Identity> for Identity {
    fn from(identity: aromba_cage::Identity) -> Self {
        let role = match identity {
            aromba_cage::Identity::Caller => "caller",
            aromba_cage::Identity::Reader => "reader",
            aromba_cage::Identity::Owner { .. } => "owner",
            aromba_cage::Identity::Root => "root",
        };
        let (uid, gid) = identity.ids();
        Self { role: role.into(), uid, gid }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (uid {})", self.role, self.uid)
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exited => "exited",
            Self::Killed => "was killed",
            Self::TimedOut => "was stopped at its timeout",
            Self::TooManyProcesses => "was stopped for starting too many processes",
            Self::TooMuchOutput => "was stopped for printing too much",
            Self::TempFolderFull => "was stopped for filling its temporary folder",
            Self::StateTooLarge => "was stopped for filling its state folder",
        })
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fenced => "it is fenced off from every chore, as a place of credentials or of the kernel",
            Self::Aromba => "it holds Aromba's own settings, keys or records",
            Self::LinkLeadsOut => "it is a link that leads out of the declared paths",
            Self::HardLink => "it is a hard link that another user could have planted",
            Self::NotWritable => "it leads to a place where this chore may not write",
        })
    }
}
