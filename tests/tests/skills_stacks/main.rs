//! The official skills for stacks, backups and outside services, each chore through the real cage in a container.

/// A booted [`server::Server`] with these skills, the user `ada`, and a name for git's commits.
macro_rules! server {
    ($($skill:literal),*) => {{
        aromba_tests::require!("root", aromba_tests::Container::image());
        crate::owner::prepared(crate::server::Server::with(&[$($skill),*]))
    }};
}

mod backup;
mod catalog;
mod claude_code;
mod data;
mod deploy;
mod docs;
mod git;
mod github;
mod mysql;
mod node;
mod owner;
mod postgres;
mod postgres_backup;
mod python;
mod rust;
#[path = "../skills_host/server.rs"]
#[expect(dead_code, reason = "the tests of the host's skills use the rest")]
mod server;
