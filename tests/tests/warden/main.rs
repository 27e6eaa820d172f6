//! Chores on their own: settings, colors, receipts, alerts, timers and undo; and tools and capabilities.

mod alerts;
mod calls;
mod caps;
mod colors;
mod locks;
mod planted;
mod runs;
mod server;
mod settings;
mod systemd;
mod undo;
