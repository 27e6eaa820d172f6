//! `tool` and `exec`.

use std::path::PathBuf;

use aromba_catalog::error::Exit;
use aromba_catalog::schedule::Timeout;
use aromba_catalog::{Error, Result, limits};
use aromba_io::terminal::{self, Page};
use serde::Serialize;

use super::Context;
use crate::caged::Outcome;
use crate::chores::Address;
use crate::receipts::Status;
use crate::runs::calls;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  aromba-verify tool docs/read_docs --args '{\"url\": \"https://nginx.org/en/docs/\"}'"
)]
pub struct ToolArgs {
    #[arg(value_name = "SKILL/TOOL")]
    tool: Address,
    /// The tool's arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify exec voice message.wav")]
pub struct ExecArgs {
    /// A capability skill
    skill: String,
    /// The file to give its program
    input: PathBuf,
    /// How long the program may take, such as 30m [default: 5m]
    #[arg(long)]
    timeout: Option<Timeout>,
}

#[derive(Serialize)]
struct Answer<'a> {
    status: Status,
    #[serde(flatten)]
    outcome: &'a Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

pub fn tool(context: &Context, ToolArgs { tool, args }: ToolArgs) -> Result<Exit> {
    let arguments = serde_json::from_str(&args).map_err(|error| {
        Error::new("bad-arguments", format!("--args is not JSON: {error}"), r#"write such as '{"name": "value"}'"#)
    })?;
    answer(context, &tool.to_string(), &calls::tool(&context.store, &tool, &arguments)?)
}

pub fn exec(context: &Context, ExecArgs { skill, input, timeout }: ExecArgs) -> Result<Exit> {
    let timeout = timeout.map_or(limits::DEFAULT_CHORE_TIME, |timeout| timeout.0);
    answer(context, &skill, &calls::capability(&context.store, &skill, &input, timeout)?)
}

/// The program's output is the data. All else is talk.
fn answer(context: &Context, name: &str, outcome: &Outcome) -> Result<Exit> {
    let answer = Answer { status: Status::of(outcome), outcome, error: calls::failure(outcome, name) };
    context.answer(&answer, |page| _ = page.block(0, &outcome.output))?;
    if !context.json {
        Page::default().block(0, &outcome.errors).say();
        if outcome.cut {
            terminal::warn(format_args!("{name} printed more than its limit, and the rest was dropped"));
        }
        outcome.refused_hosts.iter().for_each(|host| terminal::warn(format_args!("{name} may not reach {host}")));
        answer.error.iter().for_each(terminal::say_error);
    }
    Ok(answer.error.map_or(Exit::Done, |error| error.exit))
}
