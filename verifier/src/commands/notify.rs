//! `notify`.

use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result, text};
use aromba_io::terminal;
use serde_json::json;

use super::Context;
use crate::alerts::outbox::{self, Posted};
use crate::alerts::{Channel, Notice};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Send a test message to where `config notify` points
    #[command(after_help = "Example:\n  aromba-verify notify test")]
    Test,
    /// Send the notifications that could not be delivered so far
    #[command(after_help = "Example:\n  aromba-verify notify retry")]
    Retry,
}

pub fn run(context: &Context, command: Command) -> Result<Exit> {
    let store = &context.store;
    if let Command::Retry = command {
        // A server that is still down must not leave a failed unit behind.
        let delivered = Posted::default().deliver(store);
        terminal::done("Delivered", text::count(delivered, "notification"));
        return context.done(&json!({ "delivered": delivered, "undelivered": outbox::waiting(store)?.len() }));
    }
    let hint = "give it an ntfy or webhook URL, or a command: `aromba-verify config notify https://ntfy.sh/TOPIC`";
    let unset = || Error::new("notify-unset", "`notify` is not set", hint);
    let mut channel = Channel::of(&store.config()?).ok_or_else(unset)?;
    channel.send(&Notice::test())?;
    terminal::done("Sent", format_args!("a test message by {}", channel.name()));
    context.done(&json!({ "sent": true, "channel": channel.name() }))
}
