//! Holds a chore's header under its manifest.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::document::Document;
use super::permissions::{check_listed, check_readable, check_writable, hosts_without_network};
use crate::chore::{Chore, Color, Each};
use crate::commands::{ACTIONS, READ_ONLY};
use crate::grant::Grant;
use crate::manifest::Permissions;
use crate::name;
use crate::network::Network;
use crate::params::{Param, ParamKind};
use crate::places::{ReadPlace, WritePlace, write_place};

pub fn check(document: &Document, chore: &Chore, ceiling: &Permissions) {
    let grant = Grant::for_chore(ceiling, chore);
    check_paths(document, chore, ceiling, &grant);
    check_network(document, chore, ceiling, &grant);
    check_commands(document, chore, ceiling);
    check_params(document, chore, &grant);
    check_each(document, chore, &grant);
}

fn wider(document: &Document, key: &str, message: String) {
    document.error("wider-than-manifest", key, message, "narrow the header, or declare it in skill.toml");
}

fn check_paths(document: &Document, chore: &Chore, ceiling: &Permissions, grant: &Grant) {
    let readable = Grant::for_tool(ceiling);
    for (at, path) in chore.paths_read.iter().flatten().enumerate() {
        let key = format!("paths_read.{at}");
        // The offer marks a credential file only when the manifest itself names it.
        let is_unshown = |place| place == ReadPlace::Credential && !ceiling.paths_read.contains(path);
        if !readable.covers(path)
            || (!ceiling.paths_read.contains(path) && is_unshown(check_readable(document, &key, path)))
        {
            wider(document, &key, format!("the manifest does not let chores read `{path}`"));
        }
    }
    for (at, path) in chore.paths_write.iter().flatten().enumerate() {
        let key = format!("paths_write.{at}");
        if !ceiling.paths_write.iter().any(|allowed| allowed.contains(path)) {
            wider(document, &key, format!("the manifest does not let chores write `{path}`"));
        } else if !ceiling.paths_write.contains(path) {
            check_writable(document, &key, path);
        }
    }
    let project = grant.paths_write.iter().find(|path| write_place(path) == WritePlace::Project);
    if let Some(path) = project.filter(|_| !grant.may_change_projects) {
        let message = format!("a green chore cannot write `{path}`, which may hold code and data");
        document.error(
            "green-writes-project",
            "color",
            message,
            "make it yellow or red, or narrow `paths_write` in its header",
        );
    }
}

fn check_network(document: &Document, chore: &Chore, ceiling: &Permissions, grant: &Grant) {
    let names_hosts = chore.hosts.as_ref().is_some_and(|hosts| !hosts.is_empty());
    let key = if chore.hosts.is_some() { "hosts" } else { "network" };
    if names_hosts && chore.network == Some(false) {
        hosts_without_network(document, key);
    } else if !ceiling.reach().contains(&grant.network) || (names_hosts && grant.network == Network::None) {
        wider(document, key, "the header reaches more of the network than the manifest allows".into());
    }
}

fn check_commands(document: &Document, chore: &Chore, ceiling: &Permissions) {
    for (at, ask) in chore.asks.iter().enumerate() {
        let key = format!("asks.{at}");
        if !ceiling.asks.iter().any(|declared| declared.contains(ask)) {
            let message = format!("the manifest does not declare the ask `{ask}`");
            document.error("undeclared-ask", &key, message, "add it to `asks` in skill.toml, word for word");
        } else if !ceiling.asks.contains(ask) {
            check_listed(document, "ask-not-listed", &key, &READ_ONLY, ask);
        }
    }
    if !chore.requests.is_empty() && chore.color != Color::Red {
        let message = format!("a {} chore cannot make requests", chore.color);
        document.error("request-not-red", "requests", message, "make it red, or remove them");
    }
    for (at, request) in chore.requests.iter().enumerate() {
        let key = format!("requests.{at}");
        check_listed(document, "request-not-listed", &key, &ACTIONS, request);
        if ACTIONS.row_for(request).is_some()
            && !ceiling.root_commands.iter().any(|program| program == request.program())
        {
            let message = format!("the manifest does not declare the root command `{}`", request.program());
            document.error("undeclared-request", &key, message, "add it to `root_commands` in skill.toml");
        }
    }
}

fn check_params(document: &Document, chore: &Chore, grant: &Grant) {
    let mut variables = BTreeSet::new();
    for (name, param) in &chore.params {
        if !name::is_identifier(name) || !variables.insert(name.to_ascii_uppercase()) {
            let message = format!("`{name}` gives no variable name of its own");
            document.error("bad-name", &format!("params.{name}"), message, "use letters, digits and `_`");
        }
        if let Err(fault) = check_default(param, grant) {
            let message = format!("the default of `{name}`: {fault}");
            document.error(
                "bad-default",
                &format!("params.{name}.default"),
                message,
                "correct the default or the type",
            );
        }
    }
}

fn check_default(param: &Param, grant: &Grant) -> Result<(), String> {
    let Some(default) = &param.default else { return Ok(()) };
    let is_of_kind = |value: &Value| match param.kind {
        ParamKind::Integer => value.is_i64(),
        ParamKind::Boolean => value.is_boolean(),
        ParamKind::String | ParamKind::Url | ParamKind::Path => value.is_string(),
    };
    match default.as_array() {
        Some(_) if !param.list => Err("a list needs `list = true`".into()),
        None if param.list => Err(format!("{default} is not a list")),
        items if items.map_or(is_of_kind(default), |items| items.iter().all(is_of_kind)) => {
            param.accept(&crate::params::items_of(default), grant).map(drop)
        }
        _ => Err(format!("{default} is not of type {}", param.kind)),
    }
}

fn check_each(document: &Document, chore: &Chore, grant: &Grant) {
    match &chore.each {
        Some(Each::Pattern(pattern)) if !grant.covers(pattern) => {
            wider(document, "each", format!("`{pattern}` lies outside the paths that this chore may use"));
        }
        Some(Each::Param(name)) if chore.params.get(name).is_none_or(|param| param.kind != ParamKind::Path) => {
            let message = format!("`{name}` is not a path parameter of this chore");
            document.error(
                "bad-each",
                "each",
                message,
                "name an absolute path pattern, or a parameter of type \"path\"",
            );
        }
        _ => {}
    }
}

/// `after` must name a sibling, and must not lead back to the chore itself.
pub fn check_after(document: &Document, chore: &Chore, siblings: &BTreeMap<String, Option<String>>) {
    let Some(after) = &chore.after else { return };
    let mut chain = std::iter::successors(Some(after), |name| siblings.get(*name)?.as_ref()).take(siblings.len());
    let (message, fix) = if chore.schedule.is_some() {
        ("a chore has `schedule` or `after`, not both".into(), "remove one")
    } else if !siblings.contains_key(after) {
        (format!("this skill has no chore `{after}`"), "name a sibling, without `.sh`")
    } else if chain.any(|name| *name == chore.name) {
        ("`after` leads back to this chore".into(), "give one chore of the circle a schedule instead")
    } else {
        return;
    };
    document.error("bad-after", "after", message, fix);
}
