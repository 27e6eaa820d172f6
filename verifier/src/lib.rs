//! Verifies and installs Aromba skills, and runs their chores in a cage.

pub mod worker;
