//! `mcp`: the enabled skills' tools and runbooks, over the Model Context Protocol on stdio.
//!
//! Nothing is kept between requests, so a skill that is disabled or revoked is gone by the next one. Requests are
//! answered one by one, as a cage must be started from a single thread.

mod built_in;
mod resources;
mod rpc;
mod tools;

use aromba_catalog::Result;
use aromba_catalog::error::Exit;
use rpc::{Answer, Fault};
use serde_json::{Value, json};

use crate::store::Store;

/// The revision in which every request stands alone, and names its version.
const STATELESS: &str = "2026-07-28";
/// The revisions that begin with `initialize`, newest first.
const WITH_HANDSHAKE: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const UNSUPPORTED_VERSION: i64 = -32022;

const INSTRUCTIONS: &str = "The Aromba skills of this server. Their tools run in a cage in which no file can be \
    written. Read a runbook when a question is about its stack. You can propose a skill; only the owner can install it.";

pub fn run(store: &Store) -> Result<Exit> {
    rpc::serve(|method, params| answer(store, method, params))?;
    Ok(Exit::Done)
}

fn answer(store: &Store, method: &str, params: &Value) -> Answer {
    let is_stateless = is_stateless(&params["_meta"])? || method == "server/discover";
    let server = json!({ "name": "aromba-verify", "version": env!("CARGO_PKG_VERSION") });
    let capabilities = json!({ "tools": {}, "resources": {} });
    store.settle()?;
    let mut result = match method {
        "server/discover" => {
            json!({ "supportedVersions": [STATELESS], "capabilities": capabilities, "instructions": INSTRUCTIONS })
        }
        "initialize" => {
            let agreed = WITH_HANDSHAKE.into_iter().find(|known| params["protocolVersion"] == *known);
            json!({
                "protocolVersion": agreed.unwrap_or(WITH_HANDSHAKE[0]), "serverInfo": server,
                "capabilities": capabilities, "instructions": INSTRUCTIONS,
            })
        }
        "ping" => json!({}),
        "tools/list" => tools::list(store)?,
        "tools/call" => tools::call(store, params)?,
        "resources/list" => resources::list(store)?,
        "resources/templates/list" => json!({ "resourceTemplates": [] }),
        "resources/read" => resources::read(store, params, is_stateless)?,
        _ => return Err(Fault::new(rpc::METHOD_NOT_FOUND, format!("there is no method `{method}`"))),
    };
    if is_stateless {
        result["resultType"] = "complete".into();
        result["_meta"] = json!({ "io.modelcontextprotocol/serverInfo": server });
        if method != "tools/call" {
            // A cached page would outlast its skill's revocation.
            (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
        }
    }
    Ok(result)
}

fn is_stateless(meta: &Value) -> Result<bool, Fault> {
    match meta.get("io.modelcontextprotocol/protocolVersion") {
        None => Ok(false),
        Some(version) if version != STATELESS => Err(Fault {
            data: Some(json!({ "supported": [STATELESS], "requested": version })),
            ..Fault::new(UNSUPPORTED_VERSION, format!("the protocol version {version} is not supported"))
        }),
        Some(_) if meta["io.modelcontextprotocol/clientCapabilities"].is_object() => Ok(true),
        Some(_) => Err(Fault::new(rpc::INVALID_PARAMS, "`_meta` lacks the client's capabilities")),
    }
}
