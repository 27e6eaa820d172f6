//! Which processor core does what, while two processes share a short job.
//!
//! The scheduler often leaves a task queued behind the one that made or woke it, and would spread the work only after
//! it is all done. Nothing here can fail, and a process given as `None` is the one that calls.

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

    /// The other cores, and then all. A task given both in turn has moved, and is not stuck should its new core be busy.
    pub(crate) fn away_and_free(&self) -> Option<[CpuSet; 2]> {
        let mut others = self.all?;
        others.unset(self.callers);
        Some([others, self.all?])
    }

    pub(crate) fn send_away(&self, process: Option<Pid>) {
        self.away_and_free().into_iter().flatten().for_each(|cores| allow(process, Some(cores)));
    }

    pub fn keep_away(&self, process: Pid) {
        allow(Some(process), self.away_and_free().map(|[others, _]| others));
    }

    pub fn keep_on_callers(&self, process: Option<Pid>) {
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
