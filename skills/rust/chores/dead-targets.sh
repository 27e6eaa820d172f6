#!/bin/sh
# /// chore
# summary = "Empties target/ in projects that nothing has used for months"
# color = "yellow"
# schedule = "weekly"
# timeout = "1h"
# paths_read = [
#     "/srv", "/var/www", "/root/*", "/home/*/*",
#     "/etc/systemd/system", "/etc/cron*", "/var/spool/cron", "/etc/supervisor", "/etc/nginx", "/etc/apache2", "/etc/uwsgi",
#     "/root/.pm2/dump.pm2", "/home/*/.pm2/dump.pm2", "/root/.config/systemd", "/home/*/.config/systemd",
# ]
# paths_write = [
#     "/srv/*/target", "/srv/*/*/target",
#     "/var/www/*/target", "/var/www/*/*/target",
#     "/root/*/target", "/root/*/*/target",
#     "/home/*/*/target", "/home/*/*/*/target",
# ]
# asks = [
#     "find -L /proc -maxdepth 2 ( -name cwd -o -name exe ) -printf '%D:%i\\n'",
#     "find /proc -maxdepth 2 -name cmdline -exec grep -ahoP '/(srv|var/www|home|root)/[^\\x00 ]+' {} +",
# ]
#
# [params]
# days = { type = "integer", default = 90, about = "Days without any sign of life after which a project is dead" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/delete.sh"
. "$AROMBA_SKILL/lib/cleanup.sh"
. "$AROMBA_SKILL/lib/dead.sh"

loss_in_target() {
    if ! has_one "$1" CACHEDIR.TAG .rustc_info.json; then
        echo "Cargo did not make it"
    elif ! has_one "${1%/*}" Cargo.toml || ! has_one "${1%/*}" Cargo.lock; then
        echo "without Cargo.toml and Cargo.lock it cannot be rebuilt"
    # A program that ran from here may have put its settings or its data beside itself.
    elif find "$1" -maxdepth 1 -type f -printf '%f\n' | grep -qvEx 'CACHEDIR\.TAG|\.(rustc_info|rustdoc_fingerprint|future-incompat-report)\.json' ||
        find "$1/debug" "$1/release" -mindepth 1 -maxdepth 1 '(' -type d -o ! -perm -u+x ')' -printf '%f\n' 2>/dev/null |
        grep -qvEx 'build|deps|examples|incremental|\.fingerprint|\.cargo-.*lock|.*\.(d|a|rlib|rmeta|dwp)'; then
        echo "it holds files that Cargo did not put there"
    else
        return 1
    fi
}

clear_dead loss_in_target target
