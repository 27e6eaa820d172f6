//! A maintainer and a server, in one temporary folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use aromba_catalog::Digest;
use tempfile::TempDir;

use crate::{Draft, Ran, Terminal, Tree, binary, project, run, tree, write};

/// Holds `skills/`, `keys/`, `secrets/`, the built `catalog/`, the server's `prefix/`, and the file `pin`.
/// Commands start in this folder, so these relative paths work as arguments.
pub struct World {
    folder: TempDir,
}

impl World {
    pub const PIN: &str = "246810";

    /// A world with keys, and nothing published yet.
    pub fn with_keys() -> Self {
        Self::with_keys_below(std::env::temp_dir())
    }

    pub fn with_keys_below(parent: impl AsRef<Path>) -> Self {
        let folder = tempfile::Builder::new().prefix("aromba-test-").tempdir_in(parent).unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        let world = Self { folder };
        fs::create_dir(world.path("skills")).unwrap();
        write(world.path("pin"), Self::PIN);
        world.publish(&["keygen", "--keys", "keys", "--secrets", "secrets", "--no-password"]).ok();
        world
    }

    /// These skills are published, and the server trusts their catalog. It has no PIN yet.
    pub fn published(drafts: &[Draft]) -> Self {
        let world = Self::with_keys();
        world.release(drafts);
        world.init(world.path("catalog").to_str().unwrap()).ok();
        world
    }

    /// These skills are published and installed.
    pub fn installed(drafts: &[Draft]) -> Self {
        let world = Self::published(drafts);
        drafts.iter().for_each(|draft| drop(world.install(&draft.name)));
        world
    }

    /// The project's own catalog is published, and these of its skills are installed.
    pub fn official(names: &[&str]) -> Self {
        let world = Self::with_keys();
        world.build_from(project().join("skills").to_str().unwrap(), &[]).ok();
        world.init(world.path("catalog").to_str().unwrap()).ok();
        names.iter().for_each(|name| drop(world.install(name)));
        world
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root().join(relative)
    }

    /// The text of one of the world's files.
    #[track_caller]
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    #[track_caller]
    pub fn read_json(&self, relative: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub fn fingerprint(&self) -> String {
        Digest::of(&fs::read(self.path("keys/root/1.json")).unwrap()).to_string()
    }

    /// Writes a skill's folder anew.
    pub fn add(&self, draft: &Draft) {
        let (official, community) =
            (self.path("skills").join(&draft.name), self.path("skills/community").join(&draft.name));
        for earlier in [&official, &community].into_iter().filter(|folder| folder.exists()) {
            fs::remove_dir_all(earlier).unwrap();
        }
        let folder = if draft.community { community } else { official };
        draft.files().iter().for_each(|(path, content)| write(folder.join(path), content));
    }

    /// Adds these skills, and builds.
    pub fn release(&self, drafts: &[Draft]) {
        drafts.iter().for_each(|draft| self.add(draft));
        self.build(&[]).ok();
    }

    pub fn build(&self, more: &[&str]) -> Ran {
        self.build_from("skills", more)
    }

    pub fn build_from(&self, skills: &str, more: &[&str]) -> Ran {
        let first: &[&str] = if self.path("catalog/index.json").exists() { &[] } else { &["--first-release"] };
        let build = ["build", skills, "--keys", "keys", "--sign-with", "secrets/release.key", "--out", "catalog"];
        self.publish(&[&build, first, more].concat())
    }

    pub fn init(&self, catalog: &str) -> Ran {
        self.verify(&["init", catalog, "--trust", &self.fingerprint()])
    }

    /// Sets the PIN to the one in the file `pin`, unless it is set.
    pub fn set_pin(&self) {
        if !self.path("prefix/etc/aromba/pin.json").exists() {
            self.verify(&["pin", "set", "--pin-file", "pin"]).ok();
        }
    }

    /// Installs with whatever consent the skill needs.
    pub fn install(&self, name: &str) -> Ran {
        self.verify(&["refresh"]).ok();
        let offer = self.verify(&["show", name, "--json"]).ok().json();
        if offer["needs_pin"] != true {
            return self.verify(&["install", name, "--yes"]).ok();
        }
        self.set_pin();
        self.verify(&["install", name, "--accept", offer["package"]["sha256"].as_str().unwrap(), "--pin-file", "pin"])
            .ok()
    }

    pub fn publish(&self, args: &[&str]) -> Ran {
        run(self.command(binary("aromba-publish")).args(args))
    }

    pub fn verify(&self, args: &[&str]) -> Ran {
        run(self.command(binary("aromba-verify")).args(args))
    }

    /// Starts `aromba-verify` at a terminal.
    pub fn attend(&self, args: &[&str]) -> Terminal {
        let mut command = self.command(binary("aromba-verify"));
        command.args(args).env("NO_COLOR", "1");
        Terminal::start(command)
    }

    /// Any program, started in this world: with its prefix and home, and with no proxy.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env("AROMBA_PREFIX", self.path("prefix")).env("HOME", self.path("home"));
        for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy", "xdg_config_home", "xdg_data_home"] {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        command
    }

    /// All that the server has stored.
    pub fn server_state(&self) -> Tree {
        tree(&self.path("prefix"))
    }

    /// Runs `aromba-verify --json`, which must refuse with this code and change nothing.
    #[track_caller]
    pub fn refuses(&self, args: &[&str], code: &str) -> Ran {
        let before = self.server_state();
        let ran = self.verify(&[&["--json"], args].concat()).refused(code);
        assert_eq!(self.server_state(), before, "the refusal changed something: {ran}");
        ran
    }
}
