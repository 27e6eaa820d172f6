//! Starts a process confined to a plan.
//!
//! A cage has three processes, which share the caller's memory until the last executes its program. So none allocates
//! or takes a lock: all that they need is prepared for them.
//!
//! | The caller | Pid 1 | The launcher | The program |
//! |---|---|---|---|
//! | Begins a frame | Makes the root and `/dev` | | |
//! | Works out the plan | | Makes the other namespaces | |
//! | Gives the orders | Gives the first turn; mounts | Takes it; forks | Gives up its privileges |
//! | | Gives the second turn | | Takes it; reports the start |
//! | Reads the output | Reaps | Ends | Executes |
//! | Lets go | Ends the rest, and reports the end | | |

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
