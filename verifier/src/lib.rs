//! Verifies and installs Aromba skills, and runs their chores in a cage.

pub mod alerts;
pub mod caged;
pub mod chores;
pub mod cli;
pub mod commands;
pub mod consent;
pub mod hooks;
pub mod install;
pub mod lock_file;
pub mod mcp;
pub mod receipts;
pub mod runs;
pub mod snapshot;
pub mod store;
pub mod timers;
pub mod worker;
