//! All that the Warden will ever run for a chore.

use super::{Row, Table};

pub const ROOT_COMMANDS: &[&str] =
    &["/usr/bin/systemctl", "/usr/bin/timedatectl", "/usr/bin/apt-get", "/usr/bin/docker"];

const fn row(command: &'static str, about: &'static str) -> Row {
    Row { command, about }
}

/// Nothing here changes the server, or prints secrets wholesale.
#[rustfmt::skip]
pub const READ_ONLY: Table = Table { verb: "ask", name: "the read-only list", rows: &[
    // Services
    row("systemctl is-active <unit>", "whether a service runs"),
    row("systemctl is-enabled <unit>", "whether a service starts at boot"),
    row("systemctl is-failed <unit>", "whether a service has failed"),
    row("systemctl list-units --failed --plain --no-legend", "the units that have failed"),

    // The journal
    row("journalctl --no-pager -q -u <unit> -n <count>", "a service's last log lines"),

    // The machine
    row("df -P", "the space on each file system"),
    row("df -Pi", "the inodes on each file system"),
    row("ss -Hltn", "the listening TCP ports"),

    // Web servers
    row("nginx -t", "whether nginx's configuration parses"),

    // Docker
    row("docker logs --tail <count> <container>", "a container's last log lines"),

    // Processes and databases
]};

/// What the official skills need, and no more.
#[rustfmt::skip]
pub const ACTIONS: Table = Table { verb: "request", name: "the action table", rows: &[
    row("/usr/bin/systemctl restart <unit>", "restart a service"),
    row("/usr/bin/apt-get update", "fetch the package lists"),
    row("/usr/bin/apt-get install -y --only-upgrade <package>", "upgrade one installed package"),
    row("/usr/bin/docker image prune -f", "delete dangling images"),
    row("/usr/bin/docker builder prune -f", "delete the build cache that is not in use"),
]};
