//! Starts a process confined to a plan.
//!
//! [`start`] makes two processes. The first is pid 1 of new namespaces: it builds the file tree, and reaps. The second
//! gives up its privileges meanwhile, and becomes the program. Neither allocates or takes a lock, as the caller
//! may have threads: all that they need is prepared before the fork.

mod cage;
mod census;
mod channel;
mod error;
mod init;
mod landlock;
mod layout;
mod mounts;
mod outside;
mod plan;
mod program;
mod seccomp;
mod sys;
mod system;
#[cfg(test)]
mod tests;
mod trace;

pub use cage::{Cage, Ending, Layers, Stream, start};
pub use error::Error;
pub use outside::{detach, tether};
pub use plan::{Access, Entry, Identity, Limits, Network, PROXY_PORT, Plan, What};
pub use system::{probe, system_entries};
pub use trace::{Link, Trace, trace};
