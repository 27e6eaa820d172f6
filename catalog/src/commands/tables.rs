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
    row("systemctl list-units --state=failed,auto-restart --plain --no-legend", "the units that have failed or wait to restart"),
    row("systemctl list-units --type=timer --state=active --plain --no-legend", "the timers that are on"),
    row("systemctl show --property=Type --value <unit>", "whether a service is a one-off job"),
    row("systemctl show --property=TriggeredBy --value <unit>", "the timers and sockets that start a service"),
    row("systemctl show --property=Id,NRestarts '*.service'", "how often each service has restarted by itself"),

    // The journal
    row("journalctl --no-pager -q -u <unit> -n <count>", "a service's last log lines"),
    row("journalctl --system --no-pager -r -o short-unix --no-hostname --since=-1h -n <count> -t sshd -t sshd-session", "what sshd logged in the last hour"),
    row("journalctl --system --no-pager -r -o short-unix --no-hostname --since=-24h -n <count> SYSLOG_FACILITY=9", "what cron logged in the last day"),

    // The machine
    row("df", "the space on each file system"),
    row("df -h", "the space on each file system, in round numbers"),
    row("df -P", "the space on each file system"),
    row("df -Pi", "the inodes on each file system"),
    row("ss -Hltn", "the listening TCP ports"),
    row("ss -ltn", "the listening TCP ports, under a heading"),
    row("df -PTl", "the space on each local file system, with its type"),
    row("df -PTli", "the inodes on each local file system, with its type"),
    row("free -b", "the memory and swap in use"),
    row("cat /proc/loadavg", "the load"),
    row("uptime", "how long the server has been up, and its load"),
    row("nproc", "the number of cores"),
    row("timedatectl show", "whether the clock is synchronized"),
    row("ps -eo pid=,rss=,etimes=,comm= --sort=-rss", "each process's size, age and name, without its arguments"),
    row("ps -C cron -o ppid=,args=", "whether cron runs, and with which options"),
    row(r"find /proc -maxdepth 3 -ignore_readdir_race ( -lname '/tmp/*' -o -lname '/var/tmp/*' -o -lname '/var/log/*' -o -lname '/var/cache/apt/*' ) -printf '%l\n'", "the temporary files, logs and package files that are in use"),

    // Updates
    row("apt-get -s upgrade --with-new-pkgs", "what an upgrade would do, without doing it"),
    row("apt-config dump APT::Periodic", "whether updates install themselves"),
    row("find /run -maxdepth 1 -name reboot-required -printf %Ts", "since when a reboot is due"),

    // The firewall and ssh
    row("ufw status verbose", "whether ufw is on, and its rules"),
    row("nft --terse list ruleset", "the firewall's rules, without the addresses in its sets"),
    row("sshd -T", "sshd's settings as it applies them, without any key"),
    row("fail2ban-client status sshd", "whom fail2ban has shut out of ssh"),

    // Web servers
    row("nginx -t", "whether nginx's configuration parses"),

    // Docker
    row("docker logs --tail <count> <container>", "a container's last log lines"),
    row("docker logs --timestamps --tail <count> <container>", "a container's last log lines, with their times"),
    row("docker ps --all --format '{{.Names}} {{.State}} {{.Status}}'", "the containers and their states"),
    row("docker container inspect --format '{{.State.ExitCode}} {{.State.OOMKilled}} {{.State.FinishedAt}} {{.RestartCount}} {{.HostConfig.RestartPolicy.Name}}' <container>", "how a container last ended, and how often it has restarted"),
    row("docker container inspect --format '{{.HostConfig.LogConfig.Type}} {{.LogPath}}' <container>", "where a container's log is kept"),
    row("docker volume ls --quiet --filter dangling=true", "the volumes that no container uses"),
    row("docker image ls --filter dangling=true --format '{{.Size}}'", "the size of each dangling image"),
    row("docker system df --format '{{.Type}}: {{.Reclaimable}}'", "the space that Docker could give back"),

    // Processes and databases
    row("systemctl list-units --type=service --state=running --plain --no-legend", "the services that run"),
    row("systemctl show --property=NRestarts --value <unit>", "how often a service has restarted by itself"),
    row("ps -ww -eo pid=,ppid=,etimes=,user:32=,unit:64=,comm=", "each process's parent, age, user, unit and name"),
    row("pgrep -f '(^|/|-m )(gunicorn|uvicorn)'", "which processes are gunicorn or uvicorn"),
    row("pgrep -f 'from multiprocessing[.]resource_tracker import'", "which processes are helpers of Python's multiprocessing"),
    row("find -L /proc -maxdepth 2 ( -name cwd -o -name exe ) -printf '%D:%i\\n'", "the inode numbers of each process's folder and program"),
    row("find /proc -maxdepth 2 -name cmdline -exec grep -ahoP '/(srv|var/www|home|root)/[^\\x00 ]+' {} +", "the paths in projects and homes that processes were started with"),
    row("find /proc -maxdepth 2 -name cmdline -exec grep -ahoP '^[^\\x00]*(python|node)[^\\x00]*\\x00(.*\\x00)?([^\\x00]*/|-m)?\\K(pip|pnpm|yarn)(?=(pkg)?[-0-9.]*([cm]?js)?\\x00)' {} +", "whether Python or Node is running pip, pnpm or Yarn"),
    row("ss -Hltnp", "the listening TCP ports, and the processes that hold them"),
    row("ps -ww -C postgres,postmaster -o pid=,ppid=,args=", "PostgreSQL's processes, with the user, database and state of each connection"),
    row("ss -Htanp state listening state established sport = <port>", "the connections to one TCP port"),
    row("ss -Hxan src '*mysql*.sock'", "the connections to MySQL's or MariaDB's socket file"),
]};

/// A row is added only when an official skill has a use for it.
#[rustfmt::skip]
pub const ACTIONS: Table = Table { verb: "request", name: "the action table", rows: &[
    row("/usr/bin/systemctl restart <unit>", "restart a service"),
    row("/usr/bin/apt-get update", "fetch the package lists"),
    row("/usr/bin/apt-get install -y --only-upgrade --no-remove <package>", "upgrade one installed package, and remove none"),
    row("/usr/bin/apt-get install -y --no-remove fail2ban python3-systemd", "install fail2ban"),
    row("/usr/bin/systemctl enable --now fail2ban", "start fail2ban, now and at boot"),
    row("/usr/bin/docker image prune -f", "delete dangling images"),
    row("/usr/bin/docker builder prune -f", "delete the build cache that is not in use"),
]};
