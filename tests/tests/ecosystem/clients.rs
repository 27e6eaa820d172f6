//! The outside clients that `ci/setup.d/ecosystem.sh` installs.

use std::path::PathBuf;
use std::process::Command;

use aromba_tests::{World, node, tools};

/// A program of the Python environment.
pub fn python_program(name: &str) -> PathBuf {
    tools().join("clients/bin").join(name)
}

pub fn skills_script() -> PathBuf {
    tools().join("clients/node_modules/skills/bin/cli.mjs")
}

/// What `npx skills` runs.
pub fn npx_skills(world: &World) -> Command {
    let mut command = world.command(node());
    command.arg(skills_script()).env("DISABLE_TELEMETRY", "1").env("DO_NOT_TRACK", "1");
    command
}
