//! What the caller hands to the processes of a cage.

use std::time::Instant;

use crate::layout::{self, Node};
use crate::program::Program;
use crate::{Error, Identity, Layers, Plan};

/// A plan in the form that needs no allocation to carry out.
pub struct Orders {
    pub nodes: Vec<Node>,
    pub program: Program,
    /// Pid 1 keeps it, so that it holds even while the caller is suspended.
    pub deadline: Instant,
}

impl Orders {
    pub fn prepare(plan: &Plan, layers: Layers) -> Result<Self, Error> {
        Ok(Self {
            nodes: layout::arrange(&plan.entries, plan.identity != Identity::Caller)?,
            program: Program::prepare(plan, layers)?,
            deadline: Instant::now() + plan.limits.time,
        })
    }
}
