//! Tools and capabilities. They change nothing, so they take no lock and leave no receipt.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use aromba_catalog::grant::Grant;
use aromba_catalog::package::Files;
use aromba_catalog::params::Values;
use aromba_catalog::{Error, Result, limits};

pub use super::perform::failure;
use crate::caged::{self, Job, Outcome, Program, View};
use crate::chores::Address;
use crate::store::Store;

/// Checks the arguments against the tool's schema, and runs it in a fresh cage.
pub fn tool(store: &Store, address: &Address, arguments: &serde_json::Value) -> Result<Outcome> {
    aromba_cage::warm_up();
    let skill = store.load(&address.skill)?;
    let tool = address.tool(skill.listing())?;
    let environment = tool.variables(arguments)?;
    let grant = Grant::for_tool(&skill.listing().manifest.permissions);
    let own_folders = store.own_folders();
    caged::run(Job {
        program: Program::Tool { script: &tool.script() },
        files: &skill.files,
        view: &View::resolve(&grant, &own_folders, &store.config()?.toolchains)?,
        grant: &grant,
        params: &Values::new(),
        environment,
        secrets: &store.secret_values(skill.listing())?,
        timeout: limits::TOOL_TIME,
        output_cap: limits::TOOL_OUTPUT,
    })
}

/// Runs a capability's program on one file, once the program and its model have been hashed again.
pub fn capability(store: &Store, name: &str, input: &Path, timeout: Duration) -> Result<Outcome> {
    let skill = store.load(name)?;
    let listing = skill.listing();
    let Some((capability, files)) = listing.manifest.capability.as_ref().zip(store.capability_files(listing)?) else {
        let hint = format!("`aromba-verify show {name}` says what it has");
        return Err(Error::new("not-a-capability", format!("{name} brings no program"), hint));
    };
    for file in [Some(&files.program), files.model.as_ref()].into_iter().flatten() {
        file.compare()?.map_or(Ok(()), |difference| Err(difference.into_error(name)))?;
    }
    let (binary, model) = (&files.program.path, files.model.as_ref().map(|model| model.path.as_path()));
    caged::run(Job {
        program: Program::Capability { binary, model, input, args: &capability.args },
        files: &Files::new(),
        grant: &Grant::default(),
        view: &View::resolve(&Grant::default(), &store.own_folders(), &[])?,
        params: &Values::new(),
        environment: Vec::new(),
        secrets: &BTreeMap::new(),
        timeout,
        output_cap: limits::CHORE_OUTPUT,
    })
}
