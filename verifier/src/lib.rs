//! Verifies and installs Aromba skills, and runs their chores in a cage.

mod alerts;
mod browse;
mod caged;
mod chores;
pub mod cli;
mod commands;
mod consent;
mod hooks;
mod install;
mod lock_file;
mod mcp;
mod receipts;
mod runbooks;
mod runs;
mod snapshot;
mod store;
mod timers;
pub mod worker;
