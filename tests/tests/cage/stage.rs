//! One script, installed as a chore for each identity.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use aromba_tests::{Draft, Ran, World, binary, has, run, write};
use serde_json::Value;

/// Owns `host/`, and is the ordinary user. `OTHER` is a stranger to both.
pub const USER: u32 = 4242;
pub const OTHER: u32 = 4343;

/// Scripts state claims with these. A claim that fails prints a line, and one that holds prints nothing.
const CLAIMS: &str = r#"
can() { said=$(eval "$1" 2>&1) || echo "could not: $1: $said"; }
cannot() { said=$(eval "$2" 2>&1) && echo "could: $2" || case $said in *"$1"*) ;; *) echo "$2: $said" ;; esac; }
gives() { said=$(eval "$2" 2>&1); [ "$said" = "$1" ] || echo "$2 gave: $said"; }
writes() { [ "$WHO" != reader ]; }
"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    Reader,
    Owner,
    Root,
    /// An ordinary user, running the verifier.
    Caller,
}

/// `$H` stands for the folder `host/` in every field. It holds `read/`, `write/` and `other/`, each with a `file`.
pub struct Script<'a> {
    pub read: &'a [&'a str],
    pub write: &'a [&'a str],
    /// More lines for the manifest's permissions, and for the header.
    pub permissions: &'a str,
    pub header: &'a str,
    pub color: &'a str,
    /// Commands that rearrange the host for the verifier alone, in a mount namespace.
    pub mounts: &'a str,
    pub body: &'a str,
}

impl Default for Script<'_> {
    fn default() -> Self {
        Self {
            read: &["$H/read"],
            write: &["$H/write"],
            permissions: "",
            header: "",
            color: "green",
            mounts: "",
            body: "",
        }
    }
}

pub struct Stage {
    pub world: World,
    mounts: String,
}

impl Stage {
    /// A world whose `host/` can be furnished before the script is known.
    pub fn empty() -> Self {
        let stage = Self { world: World::with_keys(), mounts: String::new() };
        for folder in ["read", "write", "other"] {
            write(stage.host(folder).join("file"), "content\n");
        }
        stage.give(USER, "");
        stage
    }

    pub fn new(script: Script) -> Self {
        Self::empty().with(script, |draft| draft)
    }

    pub fn with(mut self, script: Script, more: impl FnOnce(Draft) -> Draft) -> Self {
        let Script { read, write, permissions, header, color, mounts, body } = script;
        let host = self.world.path("host").display().to_string();
        let fill = |text: String| text.replace("$H", &host).replace(&format!("{host}OME"), "$HOME");
        let ceiling = format!("paths_read = {read:?}\npaths_write = {write:?}\n{permissions}");
        let mut draft = Draft::new("cage").permissions(&fill(ceiling));
        for (who, narrowing) in [("reader", "paths_write = []"), ("owner", "each = '$H/write'"), ("root", "")] {
            let body = format!("{CLAIMS}WHO={who}\ncd $H 2>/dev/null\n{body}\necho done");
            draft = draft.chore(who, color, &fill(format!("{narrowing}\n{header}")), &fill(body));
        }
        self.mounts = fill(mounts.into());
        self.world.release(&[more(draft)]);
        self.world.init(self.world.path("catalog").to_str().unwrap()).ok();
        self.world.install("cage");
        self
    }

    pub fn host(&self, relative: &str) -> PathBuf {
        self.world.path("host").join(relative)
    }

    /// Hands a part of `host/` to a user, where the tests run as root.
    pub fn give(&self, uid: u32, relative: &str) {
        chown(uid, &self.host(relative));
    }

    /// Runs a command in `host/`.
    pub fn sh(&self, script: &str) {
        run(Command::new("sh").args(["-ec", script]).current_dir(self.host(""))).ok();
    }

    /// Puts a script where `mounts` can lay it over one of the host's programs.
    pub fn stand_in(&self, name: &str, body: &str) {
        let path = self.host("bin").join(name);
        write(&path, format!("#!/bin/sh\ncd {}\n{body}\n", self.host("").display()));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// `aromba-verify`, as root or as the ordinary user. For the latter, the prefix becomes theirs.
    pub fn verifier(&self, who: Who, args: &[&str]) -> Command {
        let mut words: Vec<String> = Vec::new();
        if !self.mounts.is_empty() {
            words.extend(
                ["unshare", "--mount", "sh", "-ec", &format!("{}\nexec \"$@\"", self.mounts), "sh"].map(String::from),
            );
        }
        if who == Who::Caller && is_root() {
            chown(USER, &self.world.path("prefix"));
            words.extend(format!("setpriv --reuid={USER} --regid={USER} --clear-groups").split(' ').map(String::from));
        }
        words.push(binary("aromba-verify").display().to_string());
        let mut command = self.world.command(&words[0]);
        command.args(&words[1..]).args(args);
        command
    }

    pub fn command(&self, who: Who) -> Command {
        let chore = match who {
            Who::Reader => "cage/reader",
            Who::Owner => "cage/owner",
            Who::Root | Who::Caller => "cage/root",
        };
        self.verifier(who, &["run", chore, "--once", "--approve", "--json"])
    }

    /// What the receipt says of the run.
    pub fn run(&self, who: Who) -> Value {
        outcome(&run(&mut self.command(who)))
    }

    /// Runs the script, all of whose claims must hold.
    #[track_caller]
    pub fn holds_for(&self, who: Who) -> Value {
        holds(who, self.run(who))
    }

    #[track_caller]
    pub fn holds_for_all(&self) {
        for who in everyone() {
            self.holds_for(who);
        }
    }
}

#[track_caller]
pub fn holds(who: Who, outcome: Value) -> Value {
    assert!(outcome["output"] == "done\n", "as {who:?}:\n{}\n{outcome}", outcome["output"].as_str().unwrap_or(""));
    outcome
}

#[track_caller]
pub fn outcome(ran: &Ran) -> Value {
    let receipt = ran.json();
    assert!(receipt["layers"][0].is_string(), "no chore ran: {ran}");
    receipt
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn chown(uid: u32, path: &Path) {
    if is_root() {
        run(Command::new("chown").args(["-hR", &format!("{uid}:{uid}")]).arg(path)).ok();
    }
}

/// The ordinary user comes last, as the prefix is then handed over.
pub fn everyone() -> Vec<Who> {
    let all = [Who::Reader, Who::Owner, Who::Root, Who::Caller];
    if has(&["root".as_ref()]) { all.into() } else { vec![Who::Caller] }
}

/// How many processes of the host have this word on their command line.
pub fn processes_with(word: &str) -> usize {
    let lines =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    lines.filter(|line| line.split(|&byte| byte == 0).any(|part| part == word.as_bytes())).count()
}

/// A long time to `sleep`, by which a test finds its own processes.
pub fn marked_seconds(test: u32) -> String {
    format!("{}.{}", 900 + test, std::process::id())
}

/// The reason that a receipt gives for hiding a path.
pub fn why_hidden<'a>(outcome: &'a Value, path: &Path) -> Option<&'a str> {
    outcome["hidden"].as_array()?.iter().find(|hidden| hidden["path"] == path.to_str().unwrap())?["why"].as_str()
}
