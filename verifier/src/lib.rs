//! Verifies and installs Aromba skills, and runs their chores in a cage.

pub mod caged;
pub mod cli;
pub mod commands;
pub mod consent;
pub mod hooks;
pub mod install;
pub mod store;
pub mod worker;
