//! Starts a process confined to a plan.
