//! The command line of `aromba-verify`.

use std::path::PathBuf;

use aromba_catalog::Result;
use aromba_catalog::error::Exit;
use clap::{Parser, Subcommand};

use crate::commands::{self, Context};
use crate::store::Store;

/// Verifies and installs Aromba skills, and runs their chores in a cage
#[derive(Parser)]
#[command(name = "aromba-verify", version, after_help = "Example:\n  aromba-verify install nginx")]
pub struct Cli<C: Subcommand = Command> {
    #[command(subcommand)]
    command: C,
    /// Print one JSON document on stdout, for errors too
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// Keep everything under this folder, and leave the host's systemd alone
    #[arg(
        long,
        global = true,
        env = "AROMBA_PREFIX",
        hide_env_values = true,
        value_name = "DIR",
        help_heading = "Global options"
    )]
    prefix: Option<PathBuf>,
    /// Compare `min_aromba` with this version instead of our own
    #[arg(long, global = true, value_name = "VERSION", help_heading = "Global options")]
    aromba_version: Option<String>,
}

// With `defer`, a run builds the arguments of no other command.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Pin a catalog, set the PIN and install the system skill
    Init(commands::init::Args),
    /// Fetch and verify the catalog's newest index
    #[command(after_help = "Example:\n  aromba-verify refresh")]
    Refresh,
    /// Find skills in the catalog
    Search(commands::search::Args),
    /// Name the skills that would suit this server, with the evidence
    #[command(after_help = "Example:\n  aromba-verify suggest")]
    Suggest,
    /// Show all that a skill is and may do
    Show(commands::show::Args),
    /// Verify skills, show what they may do, and install them with your consent
    #[command(visible_alias = "add")]
    Install(commands::install::Args),
    /// Update skills, showing what changed in their permissions and chores
    Update(commands::update::Args),
    /// List the installed skills, and their weight against the budget
    #[command(after_help = "Example:\n  aromba-verify list")]
    List,
    /// Check every installed file against its record, offline
    Verify(commands::verify::Args),
    /// Stop a skill's chores, tools and runbooks, and keep its files
    #[command(after_help = "Example:\n  aromba-verify disable nginx")]
    Disable(commands::lifecycle::Name),
    /// Let a disabled skill work again
    #[command(after_help = "Example:\n  aromba-verify enable nginx")]
    Enable(commands::lifecycle::Name),
    /// Remove a skill's code, timers, secrets and grants
    Remove(commands::lifecycle::RemoveArgs),

    /// List chores, turn them on and off, and set their parameters
    #[command(subcommand, after_help = "Example:\n  aromba-verify chore on nginx/config-check")]
    Chore(commands::chore::Command),
    #[command(flatten)]
    Caged(Caged),
    /// Show open alerts, waiting runs, failures, overdue chores and updates
    #[command(after_help = "Example:\n  aromba-verify status")]
    Status,
    /// List the receipts of past runs, or show one
    Receipts(commands::receipts::Args),
    /// Take back what a red run changed
    Undo(commands::undo::Args),
    /// Test or retry notifications
    #[command(subcommand, after_help = "Example:\n  aromba-verify notify test")]
    Notify(commands::notify::Command),

    /// Print a knowledge skill's text
    Runbook(commands::runbook::Args),
    /// Name the runbooks and tools that an assistant may use
    #[command(after_help = "Example:\n  aromba-verify card --json")]
    Card,
    /// Serve tools and runbooks to an assistant, over the Model Context Protocol on stdio
    #[command(after_help = "Example:\n  claude mcp add aromba -- aromba-verify mcp")]
    Mcp,

    /// Print a lock file of this server's packages, chores and parameters
    #[command(after_help = "Example:\n  aromba-verify freeze > aromba.lock")]
    Freeze,
    /// Bring this server to a lock file
    Apply(commands::fleet::ApplyArgs),

    /// Set the PIN
    #[command(subcommand, after_help = "Example:\n  aromba-verify pin set")]
    Pin(commands::pin::Command),
    /// Give a skill a secret
    #[command(subcommand, after_help = "Example:\n  aromba-verify secret set github token")]
    Secret(commands::secret::Command),
    /// Show or change settings
    Config(commands::config::Args),
    #[command(hide = true)]
    Generate(aromba_io::manual::Generate),
    /// Check which layers of the cage work on this host
    #[command(after_help = "Example:\n  aromba-verify doctor")]
    Doctor,
    /// Show what a chore may do on this host, or why a path is hidden from it
    Explain(commands::explain::Args),
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Caged {
    /// Run a chore in its cage, and print the receipt
    Run(commands::run::Args),
    /// Call a skill's tool, which can change nothing
    Tool(commands::call::ToolArgs),
    /// Run a capability's program on a file, with no network
    Exec(commands::call::ExecArgs),
}

impl Cli {
    /// What looks like a [`Caged`] command begins its cage first, and is tried on a parser that knows no others.
    pub fn of_arguments() -> Self {
        if std::env::args_os().any(|argument| argument.to_str().is_some_and(Caged::has_subcommand)) {
            aromba_cage::warm_up();
            if let Ok(Cli { command, json, prefix, aromba_version }) = Cli::try_parse() {
                return Self { command: Command::Caged(command), json, prefix, aromba_version };
            }
        }
        aromba_io::arguments::parse()
    }

    pub fn run(self) -> Result<Exit> {
        let store = Store::at(self.prefix.as_deref())?;
        store.settle()?;
        let context = &Context { store, json: self.json, aromba_version: self.aromba_version };
        match self.command {
            Command::Init(args) => commands::init::run(context, args),
            Command::Refresh => commands::refresh::run(context),
            Command::Search(args) => commands::search::run(context, args),
            Command::Suggest => commands::suggest::run(context),
            Command::Show(args) => commands::show::run(context, args),
            Command::Install(args) => commands::install::run(context, args),
            Command::Update(args) => commands::update::run(context, args),
            Command::List => commands::list::run(context),
            Command::Verify(args) => commands::verify::run(context, args),
            Command::Disable(name) => commands::lifecycle::switch(context, name, false),
            Command::Enable(name) => commands::lifecycle::switch(context, name, true),
            Command::Remove(args) => commands::lifecycle::remove(context, args),
            Command::Chore(command) => commands::chore::run(context, command),
            Command::Caged(Caged::Run(args)) => commands::run::run(context, args),
            Command::Status => commands::status::run(context),
            Command::Receipts(args) => commands::receipts::run(context, args),
            Command::Undo(args) => commands::undo::run(context, args),
            Command::Notify(command) => commands::notify::run(context, command),
            Command::Caged(Caged::Tool(args)) => commands::call::tool(context, args),
            Command::Caged(Caged::Exec(args)) => commands::call::exec(context, args),
            Command::Runbook(args) => commands::runbook::run(context, args),
            Command::Card => commands::runbook::card(context),
            Command::Mcp => crate::mcp::run(&context.store),
            Command::Freeze => commands::fleet::freeze(context),
            Command::Apply(args) => commands::fleet::apply(context, args),
            Command::Pin(command) => commands::pin::run(context, command),
            Command::Secret(command) => commands::secret::run(context, command),
            Command::Explain(args) => commands::explain::run(context, args),
            Command::Doctor => commands::doctor::run(context),
            Command::Config(args) => commands::config::run(context, args),
            Command::Generate(generate) => generate.run::<Self>(),
        }
    }
}
