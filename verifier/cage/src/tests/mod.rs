//! The cage's own tests. Only here can a layer be switched off, or Landlock be held to an older ABI.

mod calls;
mod layers;
mod steps;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::fs::{Gid, Uid};
use rustix::thread;
use tempfile::TempDir;

use crate::cage::start_with;
use crate::{Access, Ending, Entry, Error, Identity, Layers, Limits, Network, Plan, What, landlock, system_entries};

const USER: u32 = 4242;

/// Cages share this process's memory, and so whether it may be dumped, on which root and a user disagree.
fn turn() -> MutexGuard<'static, ()> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a claim for each identity that this process can give. `Caller` is tried as an ordinary user.
fn for_each_identity(claim: impl Fn(Identity) + Sync) {
    let _turn = turn();
    if !aromba_tests::has(&["root".as_ref()]) {
        return claim(Identity::Caller);
    }
    [Identity::Reader, Identity::Owner { uid: USER, gid: USER }, Identity::Root].into_iter().for_each(&claim);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            // The kernel keeps ids by thread, and a fork takes those of the thread that made it.
            let (uid, gid) = (Uid::from_raw(USER), Gid::from_raw(USER));
            thread::set_thread_groups(&[]).unwrap();
            thread::set_thread_res_gid(gid, gid, gid).unwrap();
            thread::set_thread_res_uid(uid, uid, uid).unwrap();
            claim(Identity::Caller);
        });
    });
}

/// The kernel's own ABI, and those of stock servers that it can imitate.
fn abis() -> impl Iterator<Item = u32> {
    let own = landlock::abi();
    [0, 1, 2, 4, 6].into_iter().filter(move |&abi| abi < own).chain([own])
}

/// Folders `read`, `write` and `other`, each with a `file` that anyone may change, and a plan that shows the first.
struct Rig {
    folder: TempDir,
    plan: Plan<'static>,
}

impl Rig {
    fn new(identity: Identity) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let open = |path: &PathBuf| fs::set_permissions(path, fs::Permissions::from_mode(0o777)).unwrap();
        open(&folder.path().into());
        for inner in ["read", "write", "other"].map(|name| folder.path().join(name)) {
            aromba_tests::write(inner.join("file"), "content\n");
            [inner.join("file"), inner].iter().for_each(open);
        }
        let mut entries = system_entries(Network::None);
        entries.push(Entry::new("/scratch", What::Scratch { bytes: 1 << 20 }));
        entries.push(Entry::host(folder.path().join("read"), true, Access::Read));
        let plan = Plan {
            entries,
            identity,
            network: Network::None,
            command: Vec::new(),
            environment: vec![("PATH".into(), "/usr/bin:/bin".into())],
            working_folder: folder.path().into(),
            merge_stderr: true,
            limits: Limits { time: Duration::from_secs(120), tasks: 64, output_bytes: 1 << 20 },
        };
        Self { folder, plan }
    }

    fn writing(mut self) -> Self {
        self.plan.entries.push(Entry::host(self.path("write"), true, Access::Write));
        self
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    fn layers(&self) -> Layers {
        Layers::of(&self.plan, landlock::abi())
    }

    fn attempt(&self, layers: Layers, command: &[&str]) -> Result<(Ending, String), Error> {
        let plan = Plan { command: command.iter().map(Into::into).collect(), ..self.plan.clone() };
        let mut output = Vec::new();
        let ending = start_with(&plan, layers)?.wait(|_, bytes| output.extend_from_slice(bytes))?;
        Ok((ending, String::from_utf8(output).unwrap()))
    }

    /// What a script prints.
    fn sh(&self, layers: Layers, script: &str) -> String {
        self.attempt(layers, &["/bin/sh", "-c", script]).unwrap().1
    }
}

#[test]
fn all_of_this_holds_on_debian_12s_own_kernel() {
    aromba_tests::machine::run_this_suite(&[], &[]);
}
