//! A world with one skill, `t`, whose chores may write the folder `project`.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use aromba_tests::{Draft, Ran, World, binary, run};
use serde_json::Value;

pub struct Server {
    world: World,
    pub draft: Draft,
}

impl Deref for Server {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Server {
    /// In the files of the skill, `@` stands for the project's path.
    pub fn with(chores: impl FnOnce(Draft) -> Draft) -> Self {
        let world = World::with_keys();
        fs::create_dir(world.path("project")).unwrap();
        let server = Self { world, draft: chores(Draft::new("t").permissions("paths_write = ['@']")) };
        server.release_draft(&server.draft);
        server.init(server.path("catalog").to_str().unwrap()).ok();
        server.install("t");
        server
    }

    /// Its one chore is `t/c`.
    pub fn with_chore(color: &str, header: &str, body: &str) -> Self {
        Self::with(|draft| draft.chore("c", color, header, body))
    }

    pub fn release_draft(&self, draft: &Draft) {
        let project = self.path("project").display().to_string();
        let placed = draft.files().into_iter().fold(draft.clone(), |draft, (path, bytes)| {
            draft.file(&path, String::from_utf8(bytes).unwrap().replace('@', &project))
        });
        self.release(&[placed]);
    }

    pub fn update_to(&self, draft: &Draft) {
        self.release_draft(draft);
        self.verify(&["refresh"]).ok();
        let offer = self.json("show t");
        self.verify(&["update", "t", "--accept", offer["package"]["sha256"].as_str().unwrap()]).ok();
    }

    pub fn project(&self, path: &str) -> PathBuf {
        self.path("project").join(path)
    }

    pub fn stored(&self, path: &str) -> PathBuf {
        self.path("prefix/var/lib/aromba").join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project(path)).unwrap()
    }

    /// `aromba-verify` with these words.
    pub fn say(&self, words: &str) -> Ran {
        self.verify(&words.split(' ').collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        self.say(&format!("{words} --json")).json()
    }

    #[track_caller]
    pub fn refusal(&self, words: &str, code: &str) -> Ran {
        self.refuses(&words.split(' ').collect::<Vec<_>>(), code)
    }

    /// The same, with a clock that is so many days ahead.
    pub fn after_days(&self, days: u32, words: &str) -> Ran {
        let mut command = self.command("faketime");
        command.env("NO_FAKE_STAT", "1").args(["-f", &format!("+{days}d")]).arg(binary("aromba-verify"));
        run(command.args(words.split(' ')))
    }

    pub fn start(&self, words: &str) -> Child {
        let mut command = self.command(binary("aromba-verify"));
        command.args(words.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// A script in the project, where `$V` is `aromba-verify`.
    #[track_caller]
    pub fn sh(&self, script: &str) -> Ran {
        run(self.shell("sh").args(["-ec", script])).ok()
    }

    /// The same, with mounts of its own.
    #[track_caller]
    pub fn sh_with_own_mounts(&self, script: &str) -> Ran {
        run(self.shell("unshare").args(["--mount", "sh", "-ec", script])).ok()
    }

    fn shell(&self, program: &str) -> Command {
        let mut command = self.command(program);
        command.current_dir(self.project("")).env("V", binary("aromba-verify"));
        command
    }

    /// Runs the red chore `t/c`, and gives its receipt's id.
    #[track_caller]
    pub fn run_red(&self) -> String {
        self.say("run t/c --once --approve --json").ok().json()["id"].as_str().unwrap().into()
    }
}

/// One text field of each item of a list.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item.pointer(field).unwrap().as_str().unwrap().into()).collect()
}
