#!/bin/sh
# /// chore
# summary = "Empties target/ in projects that nothing has used for months"
# color = "yellow"
# schedule = "weekly"
# timeout = "1h"
# paths_read = [
#     "/srv", "/var/www", "/root/*", "/home/*/*",
#     "/etc/systemd/system", "/etc/cron*", "/var/spool/cron", "/etc/supervisor",
#     "/etc/nginx", "/etc/apache2", "/etc/caddy", "/etc/uwsgi",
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

# A program that ran from here may have put its settings or its data beside itself. Prints the first such file.
# A profile's folder, at any depth, is one with a .fingerprint. Cargo writes NAME.d beside each program that it puts there.
foreign_file() {
    { find "$1" -mindepth 1 -type d '(' -name .fingerprint -printf 'profile %P\0' -o \
        '(' -name build -o -name deps -o -name incremental ')' -exec test -d '{}/../.fingerprint' ';' -o \
        -name doc -exec test -f '{}/crates.js' ';' ')' -prune -o ! -type d -printf 'file %P\0' ||
        printf 'file what cannot be read\0'; } | awk '
        BEGIN { RS = "\0" }
        sub(/^profile /, "") { sub(/\.fingerprint$/, ""); built[$0]; built[$0 "examples/"]; next }
        sub(/^file /, "") { files[$0] }
        END {
            for (file in files) {
                folder = stem = file
                sub(/[^\/]*$/, "", folder)
                sub(/\.(exe|wasm)$/, "", stem)
                if (file ~ /(^|\/)(CACHEDIR\.TAG|\.(rustc_info|rustdoc_fingerprint|future-incompat-report)\.json|\.cargo-[a-z-]*lock)$/ ||
                    file ~ /^cargo-timings\/cargo-timing[^\/]*\.html$/) continue
                if (folder in built && (file ~ /\.(d|a|rlib|rmeta|so|dwp)$/ || (stem ".d") in files)) continue
                print file
                exit
            }
        }'
}

loss_in_target() {
    if ! has_one "$1" CACHEDIR.TAG .rustc_info.json; then
        echo "Cargo did not make it"
    elif ! has_one "${1%/*}" Cargo.toml || ! has_one "${1%/*}" Cargo.lock; then
        echo "without Cargo.toml and Cargo.lock it cannot be rebuilt"
    elif foreign=$(foreign_file "$1") && [ -n "$foreign" ]; then
        lines "it holds files that Cargo did not put there, such as $(shown "$foreign")"
    else
        return 1
    fi
}

clear_dead loss_in_target target
