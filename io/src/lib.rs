//! Terminal manners and durable files, shared by the Aromba programs.

pub mod arguments;
pub mod durable;
pub mod files;
pub mod folder;
pub mod lock;
pub mod manual;
pub mod terminal;

pub use files::PathContext;
