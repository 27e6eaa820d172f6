//! Giving up all that the verifier's user could do.

use aromba_catalog::{Error, Result};
use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, Scope};
use rustix::io::Errno;
use rustix::process::{self, DumpableBehavior, Gid, Uid};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

const NOBODY: u32 = 65534;

/// These calls bind the calling thread and those that it starts later, so this must come before any other thread.
pub fn drop_all() -> Result<()> {
    let failed = |step: &str, cause: &dyn std::fmt::Display| {
        let message = format!("aromba-worker cannot {step}, and does not use the network without: {cause}");
        Error::new("worker-privileges", message, "in a container, allow it the capabilities SETUID and SETGID")
    };
    // Without a controlling terminal it cannot type into the owner's shell.
    process::setsid().map_err(|cause| failed("leave the terminal", &cause))?;
    become_nobody().map_err(|cause| failed("give up root", &cause))?;
    lock_identity().map_err(|cause| failed("give up its capabilities", &cause))?;
    forbid_writing().map_err(|cause| failed("give up writing", &cause))
}

fn become_nobody() -> Result<(), Errno> {
    if !process::geteuid().is_root() {
        return Ok(());
    }
    let (uid, gid) = (Uid::from_raw(NOBODY), Gid::from_raw(NOBODY));
    match thread::set_thread_res_gid(gid, gid, gid) {
        // A user namespace that maps one id alone: its root is an ordinary user of the host.
        Err(Errno::INVAL) => return Ok(()),
        other => other?,
    }
    thread::set_thread_groups(&[])?;
    thread::set_thread_res_uid(uid, uid, uid)
}

fn lock_identity() -> Result<(), Errno> {
    let none = CapabilitySet::empty();
    thread::set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    thread::set_no_new_privs(true)?;
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)
}

/// For a worker that an ordinary user started, and that so owns the store. Older kernels enforce what they know of it.
fn forbid_writing() -> Result<(), landlock::RulesetError> {
    let forbidden = AccessFs::from_write(ABI::V3) | AccessFs::Execute;
    Ruleset::default().handle_access(forbidden)?.scope(Scope::Signal)?.create()?.restrict_self().map(drop)
}
