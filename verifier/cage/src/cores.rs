//! Which processor core does what, while a cage is built.
//!
//! The scheduler often leaves a new task queued behind its maker, and would spread the work only after it is all done.
//! So a cage begins on another core than the caller's, and pid 1 takes over the caller's while that waits.
//! Nothing here can fail a run, and the program starts with the cores that the caller had.

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

#[derive(Clone, Copy)]
pub struct Cores {
    /// `None` where there is no choice.
    all: Option<CpuSet>,
    callers: usize,
}

impl Cores {
    pub fn of_caller() -> Self {
        Self { all: sched_getaffinity(None).ok().filter(|all| all.count() > 1), callers: sched_getcpu() }
    }

    pub fn others(&self) -> Option<CpuSet> {
        let mut others = self.all?;
        others.unset(self.callers);
        Some(others)
    }

    pub fn move_to_others(&self) {
        allow(None, self.others());
    }

    /// `None` is this process.
    pub fn move_to_callers(&self, process: Option<Pid>) {
        let only_callers = |_| {
            let mut one = CpuSet::new();
            one.set(self.callers);
            one
        };
        allow(process, self.all.map(only_callers));
    }

    pub fn allow_all(&self) {
        allow(None, self.all);
    }
}

fn allow(process: Option<Pid>, cores: Option<CpuSet>) {
    let _ = cores.map(|cores| sched_setaffinity(process, &cores));
}
