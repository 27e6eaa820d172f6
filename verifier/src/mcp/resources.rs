//! Each page of a runbook, as a resource.

use serde_json::{Value, json};

use super::rpc::{self, Answer, Fault};
use crate::runbooks;
use crate::store::Store;

const BASE: &str = "aromba://runbook/";
const MARKDOWN: &str = "text/markdown";
/// Revisions with a handshake have a code of their own for this.
const NOT_FOUND: i64 = -32002;

pub fn list(store: &Store) -> Answer {
    let mut resources = Vec::new();
    for listing in store.all_usable()?.iter().map(|record| &record.listing) {
        for name in listing.runbooks.iter().map(|page| format!("{}/{page}", listing.name())) {
            let (uri, description) = (format!("{BASE}{name}"), &listing.manifest.description);
            resources.push(json!({ "uri": uri, "name": name, "description": description, "mimeType": MARKDOWN }));
        }
    }
    Ok(json!({ "resources": resources }))
}

pub fn read(store: &Store, params: &Value, is_stateless: bool) -> Answer {
    let (uri, not_found) =
        (rpc::text_param(params, "uri")?, if is_stateless { rpc::INVALID_PARAMS } else { NOT_FOUND });
    let name = uri.strip_prefix(BASE).filter(|name| name.contains('/'));
    let name = name.ok_or_else(|| Fault::new(not_found, format!("`{uri}` is not of the form {BASE}SKILL/PAGE")))?;
    let pages = runbooks::read(store, name).map_err(|error| Fault::caused_by(not_found, error))?;
    let contents = pages.iter().map(|page| json!({ "uri": uri, "mimeType": MARKDOWN, "text": page.text }));
    Ok(json!({ "contents": Vec::from_iter(contents) }))
}
