//! Gives the verifier and its worker cores of their own, so that one hashes while the other receives.

use std::fs;

use aromba_cage::Cores;
use rustix::process::Pid;

/// `None` on a machine that has other work, where either could be tied to a busy core.
pub fn idle_cores() -> Option<Cores> {
    // The fourth word is the tasks that are ready to run, and all tasks.
    let load = fs::read_to_string("/proc/loadavg").ok()?;
    load.split(' ').nth(3)?.starts_with("1/").then(Cores::of_caller)
}

/// Dropping this gives the thread back its cores.
pub struct Apart(Cores);

impl Apart {
    pub fn new(worker: Pid, cores: Cores) -> Self {
        cores.keep_away(worker);
        cores.keep_on_callers(None);
        Self(cores)
    }
}

impl Drop for Apart {
    fn drop(&mut self) {
        self.0.allow_all();
    }
}
