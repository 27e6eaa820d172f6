//! The third process of a cage: gives up its privileges, and becomes the program.

use std::convert::Infallible;
use std::ffi::{CString, OsStr};
use std::os::fd::BorrowedFd;

use rustix::fs::{Gid, Mode, OFlags, Uid};
use rustix::io::Result as Sys;
use rustix::process::{self, DumpableBehavior, Resource, Rlimit};
use rustix::thread::{self, CapabilitiesSecureBits as SecureBits, CapabilitySet, CapabilitySets};

use crate::error::{Error, Failure, Step};
use crate::landlock::Ruleset;
use crate::layout::c_string;
use crate::sys::{self, Strings};
use crate::{Identity, Layers, Network, Plan, seccomp};

const NICENESS: i32 = 10;

pub struct Program {
    pub owner: (Uid, Gid),
    pub is_proxied: bool,
    identity: Identity,
    merge_stderr: bool,
    task_ceiling: Option<u64>,
    filter: Option<Vec<libc::sock_filter>>,
    working_folder: CString,
    command: Strings,
    environment: Strings,
}

impl Program {
    pub fn prepare(plan: &Plan, layers: Layers) -> Result<Self, Error> {
        let (uid, gid) = plan.identity.ids();
        // A user's own project may keep setgid folders, which a filter cannot tell from files.
        let may_set_id = matches!(plan.identity, Identity::Owner { .. } | Identity::Caller) && uid != 0 && gid != 0;
        // The kernel's own limit backs up the census. It ignores root, and would count an owner's other processes.
        let is_counted_alone = matches!(plan.identity, Identity::Reader | Identity::Caller);
        let variables = plan.environment.iter().map(|(name, value)| c_string([&**name, value].join(OsStr::new("="))));
        Ok(Self {
            owner: (Uid::from_raw(uid), Gid::from_raw(gid)),
            identity: plan.identity,
            is_proxied: plan.network == Network::Proxied,
            merge_stderr: plan.merge_stderr,
            task_ceiling: is_counted_alone.then_some(plan.limits.tasks.saturating_mul(4)),
            filter: layers.seccomp.then(|| seccomp::filter(!may_set_id)),
            working_folder: c_string(&plan.working_folder)?,
            command: Strings::new(plan.command.iter().map(c_string).collect::<Result<_, _>>()?),
            environment: Strings::new(variables.collect::<Result<_, _>>()?),
        })
    }

    /// All that need not wait for the mounts.
    pub fn confine(&self, root: BorrowedFd) -> Result<(), Failure<'static>> {
        let nothing = rustix::fs::openat(root, c"dev/null", OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty());
        nothing.and_then(rustix::stdio::dup2_stdin).step("close the program's input")?;
        process::setsid().step("leave the caller's session")?;
        self.own_outputs().step("hand the program its pipes")?;
        self.assume_identity().step("give up privileges")?;
        thread::set_no_new_privs(true).step("forbid new privileges")?;
        self.filter.as_deref().map_or(Ok(()), sys::install_filter).step("install the seccomp filter")?;
        self.lower_limits().step("lower the program's limits")?;
        process::umask(Mode::WGRP | Mode::WOTH);
        sys::unblock_signals();
        Ok(())
    }

    pub fn execute(&self, ruleset: &Ruleset) -> Result<Infallible, Failure<'_>> {
        process::chdir(&*self.working_folder).step_on("enter", &self.working_folder)?;
        ruleset.enforce().step("enforce Landlock")?;
        Err(sys::execute(&self.command, &self.environment)).step_on("execute", self.command.first())
    }

    /// `>/dev/stderr` opens the pipe anew, which takes the right to write to it.
    fn own_outputs(&self) -> Sys<()> {
        if self.merge_stderr {
            rustix::stdio::dup2_stderr(rustix::stdio::stdout())?;
        }
        [rustix::stdio::stdout(), rustix::stdio::stderr()]
            .into_iter()
            .try_for_each(|pipe| rustix::fs::fchown(pipe, Some(self.owner.0), Some(self.owner.1)))
    }

    fn lower_limits(&self) -> Sys<()> {
        let lower = |resource, to: u64| {
            let to = Some(process::getrlimit(resource).maximum.map_or(to, |inherited| inherited.min(to)));
            process::setrlimit(resource, Rlimit { current: to, maximum: to })
        };
        // A core dump would hand the program's secrets to the host's crash handler.
        lower(Resource::Core, 0)?;
        self.task_ceiling.map_or(Ok(()), |tasks| lower(Resource::Nproc, tasks))?;
        process::setpriority_process(None, process::getpriority_process(None)?.max(NICENESS))
    }

    fn assume_identity(&self) -> Sys<()> {
        let kept = match self.identity {
            Identity::Reader => CapabilitySet::DAC_READ_SEARCH,
            Identity::Root => CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER,
            Identity::Owner { .. } | Identity::Caller => CapabilitySet::empty(),
        };
        // Uid 0 then regains nothing by executing a program, and `test -r` agrees with `open`.
        let no_root = SecureBits::NO_ROOT | SecureBits::NO_ROOT_LOCKED;
        thread::set_capabilities_secure_bits(
            no_root | SecureBits::NO_SETUID_FIXUP | SecureBits::NO_SETUID_FIXUP_LOCKED,
        )?;
        if self.identity != Identity::Caller {
            let (uid, gid) = self.owner;
            thread::set_thread_groups(&[])?;
            thread::set_thread_res_gid(gid, gid, gid)?;
            thread::set_thread_res_uid(uid, uid, uid)?;
            // Until it executes, this process shares the memory of the caller, who is root.
            process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        }
        thread::set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable: kept })?;
        kept.iter().try_for_each(|capability| thread::configure_capability_in_ambient_set(capability, true))
    }
}
