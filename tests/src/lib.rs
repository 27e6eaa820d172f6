//! The harness of the end-to-end tests: the real binaries, on folders and servers that each test makes for itself.

mod binaries;
mod container;
mod draft;
pub mod forge;
mod guide;
pub mod machine;
mod needs;
mod patience;
mod ran;
mod s3;
mod terminal;
mod tree;
mod web;
mod world;

pub use binaries::{binary, cargo, project};
pub use container::Container;
pub use draft::Draft;
pub use guide::{code_blocks, expect_file};
pub use needs::{has, node, program, tools};
pub use patience::eventually;
pub use ran::{Ran, run};
pub use s3::S3Server;
pub use terminal::Terminal;
pub use tree::{Tree, tree, write};
pub use web::{Answer, Authority, Pace, Request, WebHost};
pub use world::World;
