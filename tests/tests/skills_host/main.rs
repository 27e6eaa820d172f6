//! The official skills that look after the host, each chore through the real cage in a container of its own.

/// A booted [`server::Server`] with these skills. Ends the test early where there can be none.
macro_rules! server {
    ($($skill:literal),*) => {{
        aromba_tests::require!("root", aromba_tests::Container::image());
        crate::server::Server::with(&[$($skill),*])
    }};
}

mod audit;
mod caddy;
mod cleanups;
mod cron;
mod docker;
mod engine;
mod http;
mod leaks;
mod manual;
mod nginx;
mod ordinary_user;
mod repairs;
mod server;
mod updates;
mod watchers;
