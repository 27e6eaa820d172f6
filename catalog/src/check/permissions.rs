//! What a manifest may ask for at all.

use super::document::{Document, Table};
use crate::commands::{self, Command, READ_ONLY, ROOT_COMMANDS};
use crate::manifest::Permissions;
use crate::path::PathPattern;
use crate::places::{ReadPlace, WritePlace, read_place, write_place};
use crate::text;

pub fn read(mut table: Table) -> Permissions {
    Permissions {
        paths_read: table.list("paths_read").unwrap_or_default(),
        paths_write: table.list("paths_write").unwrap_or_default(),
        root_commands: table.list("root_commands").unwrap_or_default(),
        network: table.optional("network").unwrap_or_default(),
        hosts: table.list("hosts").unwrap_or_default(),
        asks: table.list("asks").unwrap_or_default(),
    }
}

pub fn check(document: &Document, permissions: &Permissions) {
    for (at, path) in permissions.paths_read.iter().enumerate() {
        let key = format!("permissions.paths_read.{at}");
        if check_readable(document, &key, path) == ReadPlace::Credential
            && permissions.credentials().next() != Some(path)
        {
            document.error("fenced-path", &key, "a skill may name only one credential file", "remove the others");
        }
    }
    for (at, path) in permissions.paths_write.iter().enumerate() {
        check_writable(document, &format!("permissions.paths_write.{at}"), path);
    }
    for (at, program) in permissions.root_commands.iter().enumerate() {
        if !ROOT_COMMANDS.contains(&program.as_str()) {
            let message = format!("`{program}` is not a program that the Warden runs as root");
            let fix = format!("remove it; `root_commands` may name only {}", text::list(ROOT_COMMANDS));
            document.error("root-command-not-allowed", &format!("permissions.root_commands.{at}"), message, fix);
        }
    }
    for (at, ask) in permissions.asks.iter().enumerate() {
        check_listed(document, "ask-not-listed", &format!("permissions.asks.{at}"), &READ_ONLY, ask);
    }
    if !permissions.network && !permissions.hosts.is_empty() {
        hosts_without_network(document, "permissions.hosts");
    }
}

pub fn hosts_without_network(document: &Document, key: &str) {
    document.error(
        "hosts-without-network",
        key,
        "`hosts` needs the network",
        "set `network = true`, or remove the hosts",
    );
}

pub fn check_readable(document: &Document, key: &str, path: &PathPattern) -> ReadPlace {
    let place = read_place(path);
    match place {
        ReadPlace::Open | ReadPlace::Credential => {}
        ReadPlace::Fenced => {
            let fix = "remove it; only one credential file of a home, outside `.ssh`, can be read, by its exact path";
            document.error("fenced-path", key, format!("`{path}` is hidden from every skill"), fix);
        }
        ReadPlace::Undeclarable => {
            let fix = "name a narrower folder; for processes, disks and sockets, use an ask";
            document.error(
                "path-not-allowed",
                key,
                format!("`{path}` cannot be declared, as it reaches /, /proc, /dev or /run"),
                fix,
            );
        }
    }
    place
}

pub fn check_writable(document: &Document, key: &str, path: &PathPattern) {
    if write_place(path) == WritePlace::Forbidden {
        let fix = "write below /tmp, /var/tmp, /var/log, /var/cache, /var/backups, /var/lib/aromba-backups or a home's \
                   package caches; yellow and red chores also below /srv, /var/www, /mnt, /data, /opt/NAME or a home's folders";
        document.error("write-not-allowed", key, format!("`{path}` is not a place that a skill may write"), fix);
    }
}

pub fn check_listed(document: &Document, rule: &str, key: &str, table: &commands::Table, command: &Command) {
    if table.row_for(command).is_none() {
        let near = table.nearest(command).map(|near| format!("the nearest is `{near}`; ")).unwrap_or_default();
        let message = format!("`{command}` is not in {}", table.name);
        document.error(rule, key, message, format!("{near}`aromba-publish asks` prints them all"));
    }
}
