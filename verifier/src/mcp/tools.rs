//! Every enabled skill's tools, each call in a fresh cage.

use aromba_catalog::tool::Schema;
use aromba_catalog::{Error, limits};
use serde_json::{Value, json};

use super::built_in;
use super::rpc::{self, Answer, Fault};
use crate::caged::Outcome;
use crate::chores::Address;
use crate::runs::calls;
use crate::store::Store;

/// Stands for the `/` of SKILL/TOOL, which clients refuse in a name. No skill's name has an underscore.
const SEPARATOR: &str = "__";

pub fn list(store: &Store) -> Answer {
    let records = store.all_usable()?;
    let listings = Vec::from_iter(records.iter().map(|record| &record.listing));
    let mut tools =
        Vec::from_iter(built_in::tools(&listings).iter().map(|tool| describe(&tool.name, &tool.schema, false)));
    for listing in listings {
        let name = |tool: &str| format!("{}{SEPARATOR}{tool}", listing.name());
        let has_network = listing.manifest.permissions.network;
        tools.extend(listing.tools.iter().map(|tool| describe(&name(&tool.name), &tool.schema, has_network)));
    }
    Ok(json!({ "tools": tools }))
}

/// The cage keeps a tool from changing this server, but not from changing what it reaches over the network.
fn describe(name: &str, schema: &Schema, has_network: bool) -> Value {
    // The keywords that we allow mean the same in every dialect, and a client may refuse one that it does not know.
    let input = Schema { dialect: None, ..schema.clone() };
    let annotations = json!({ "readOnlyHint": !has_network, "openWorldHint": has_network });
    json!({ "name": name, "description": schema.description, "inputSchema": input, "annotations": annotations })
}

/// A tool that is not there is the client's fault. Any other failure is told to the model, which may mend its call.
pub fn call(store: &Store, params: &Value) -> Answer {
    let (name, no_arguments) = (rpc::text_param(params, "name")?, json!({}));
    let arguments = params.get("arguments").filter(|arguments| !arguments.is_null()).unwrap_or(&no_arguments);
    let called = match name.split_once(SEPARATOR) {
        Some((skill, tool)) => {
            let address = Address { skill: skill.into(), member: Some(tool.into()) };
            calls::tool(store, &address, arguments).map(|outcome| tell(name, outcome))
        }
        None => built_in::call(store, name, arguments).map(|text| result([text], None)),
    };
    match called {
        Err(error)
            if matches!(&*error.code, "unknown-tool" | "not-installed" | "disabled" | "revoked")
                && !built_in::has(name) =>
        {
            Err(Fault::caused_by(rpc::INVALID_PARAMS, error))
        }
        called => Ok(called.unwrap_or_else(|error| result([], Some(error)))),
    }
}

fn tell(name: &str, outcome: Outcome) -> Value {
    let failure = calls::failure(&outcome, name);
    let cut = outcome.cut.then(|| format!("The output was cut to {} bytes.", limits::TOOL_OUTPUT));
    let refusals = outcome.refused_hosts.iter().map(|host| format!("The tool may not reach {host}."));
    result([outcome.output, outcome.errors].into_iter().chain(cut).chain(refusals), failure)
}

fn result(texts: impl IntoIterator<Item = String>, failure: Option<Error>) -> Value {
    let reason = failure.as_ref().map(|error| format!("error: {error}\nhint: {}", error.hint));
    let texts = texts.into_iter().chain(reason).filter(|text| !text.is_empty());
    let content = Vec::from_iter(texts.map(|text| json!({ "type": "text", "text": text })));
    json!({ "content": content, "isError": failure.is_some() })
}
