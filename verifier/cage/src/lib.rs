//! Starts a process confined to a plan.
//!
//! A cage has three processes. Pid 1 builds the file tree, and reaps. The launcher makes the network meanwhile, and
//! starts the third, which gives up its privileges and becomes the program. Until then all share the caller's memory,
//! and so none allocates or takes a lock: all that they need is prepared for them.

mod cage;
mod census;
mod channel;
mod cores;
mod error;
mod frame;
mod init;
mod landlock;
mod launcher;
mod layout;
mod mounts;
mod orders;
mod outside;
mod plan;
mod program;
mod seccomp;
mod sys;
mod system;
mod task;
#[cfg(test)]
mod tests;
mod trace;

pub use cage::{Cage, Ending, Layers, Stream, start};
pub use cores::Cores;
pub use error::Error;
pub use frame::warm_up;
pub use outside::{detach, tether};
pub use plan::{Access, Entry, Identity, Limits, Network, PROXY_PORT, Plan, What};
pub use system::{probe, system_entries};
pub use trace::{Link, Trace, trace};
