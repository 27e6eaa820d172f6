//! A throwaway Debian server with real systemd, for whatever cleans, upgrades or restarts, or needs fixed paths.
//!
//! `ci/setup.d/container.sh` builds the image and lists its packages. No service is enabled: a test starts its own.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::patience::keep_trying;
use crate::{Ran, World, binary, run};

/// Between two looks, each of which starts a process.
const PAUSE: Duration = Duration::from_millis(100);

/// Its changes live in memory, and it has a loopback of its own and no other network. Dropping it ends it.
pub struct Container {
    keeper: Child,
    first_process: u32,
}

impl Container {
    /// For `require!("root", Container::image())`.
    pub fn image() -> PathBuf {
        crate::tools().join("container/root")
    }

    /// A server that trusts the world's catalog and has its PIN, with Aromba in its real places and no prefix.
    /// The world is its `/world`, where commands start.
    pub fn boot(world: &World) -> Self {
        let container = Self::boot_bare(world);
        container.verify(&["init", "/world/catalog", "--trust", &world.fingerprint()]).ok();
        container.verify(&["pin", "set", "--pin-file", "pin"]).ok();
        container
    }

    /// The same, before `init`.
    pub fn boot_bare(world: &World) -> Self {
        let console = NamedTempFile::new().unwrap();
        let programs = ["aromba-verify", "aromba-worker"];
        let mut keeper = Command::new("sh")
            .args(["-c", include_str!("container.sh"), "container.sh"])
            .args(["--boot", "--quiet", "--console=pipe", "--volatile=overlay", "--private-network"])
            .args(["--register=no", "--keep-unit", "--link-journal=no", "--resolv-conf=off", "--timezone=off"])
            .arg("--system-call-filter=landlock_create_ruleset landlock_add_rule landlock_restrict_self")
            .arg("--hostname=container")
            .arg(format!("--directory={}", Self::image().display()))
            .arg(format!("--bind={}:/world", world.root().display()))
            .args(programs.map(|name| format!("--bind-ro={}:/usr/bin/{name}", binary(name).display())))
            .env("SYSTEMD_NSPAWN_LOCK", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(console.reopen().unwrap())
            // Out of the terminal's group, it outlives a Ctrl-C for long enough to clean up.
            .process_group(0)
            .spawn()
            .unwrap();
        let nspawn = BufReader::new(keeper.stdout.take().unwrap()).lines().next().and_then(Result::ok);
        let first_process = nspawn.and_then(|nspawn| keep_trying(PAUSE, || booted_child(&nspawn)));
        let Some(first_process) = first_process else {
            panic!("the container did not boot: {}", fs::read_to_string(&console).unwrap());
        };
        let container = Self { keeper, first_process };
        container.wait_until("systemctl is-active multi-user.target");
        container
    }

    /// Any program of the container's, as root.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new("/usr/bin/nsenter");
        command.args(["--all", "--target", &self.first_process.to_string(), "env", "--chdir=/world", program]);
        command.env_clear().env("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin").env("HOME", "/root");
        command
    }

    /// A script, which stops at its first failure.
    pub fn sh(&self, script: &str) -> Ran {
        run(self.command("sh").args(["-ec", script]))
    }

    pub fn verify(&self, args: &[&str]) -> Ran {
        run(self.command("aromba-verify").args(args))
    }

    /// Installs with whatever consent the skill needs.
    pub fn install(&self, name: &str) -> Ran {
        let offer = self.verify(&["show", name, "--json"]).ok().json();
        self.verify(&["install", name, "--accept", offer["package"]["sha256"].as_str().unwrap(), "--pin-file", "pin"])
            .ok()
    }

    /// Where the test itself finds one of the container's files. A link to an absolute path would lead out of it.
    pub fn path(&self, inside: &str) -> PathBuf {
        format!("/proc/{}/root{inside}", self.first_process).into()
    }

    /// Runs `work` in the container's network, so that a socket it opens is on the container's loopback.
    pub fn in_network<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let network = File::open(format!("/proc/{}/ns/net", self.first_process)).unwrap();
        let enter = || rustix::thread::move_into_link_name_space(network.as_fd(), None).unwrap();
        thread::scope(|scope| scope.spawn(|| (enter(), work()).1).join().unwrap())
    }

    /// Runs a script again and again until it succeeds.
    #[track_caller]
    pub fn wait_until(&self, script: &str) -> Ran {
        keep_trying(PAUSE, || Some(self.sh(script)).filter(|ran| ran.code == Some(0)))
            .unwrap_or_else(|| self.sh(script).ok())
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        // Waiting closes the keeper's input, which is its signal.
        drop(self.keeper.wait());
    }
}

/// The child of systemd-nspawn that has become systemd.
fn booted_child(nspawn: &str) -> Option<u32> {
    run(Command::new("pgrep").args(["--parent", nspawn, "--exact", "systemd"])).stdout.trim().parse().ok()
}
