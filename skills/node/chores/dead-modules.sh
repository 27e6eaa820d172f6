#!/bin/sh
# /// chore
# summary = "Empties node_modules in projects that nothing has used for months"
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
#     "/srv/*/node_modules", "/srv/*/*/node_modules",
#     "/var/www/*/node_modules", "/var/www/*/*/node_modules",
#     "/root/*/node_modules", "/root/*/*/node_modules",
#     "/home/*/*/node_modules", "/home/*/*/*/node_modules",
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

# A later install renews the record and leaves other packages as they are, so each is also held to its own package.json.
# Its install scripts get ten minutes.
has_edited_package() {
    find "$1" -type f -printf '%Ts /node_modules/%P\0' >/tmp/times || return 0
    awk 'BEGIN { RS = "\0" }
        {
            file = rest = substr($0, length($1) + 2)
            while (at = index(rest, "/node_modules/")) rest = substr(rest, at + 13)
            if (rest ~ /^\/\./ || !match(rest, /^\/(@[^\/]*\/)?[^\/]*/)) next
            package = substr(file, 1, length(file) - length(rest) + RLENGTH)
            if (file == package "/package.json") installed[package] = $1
            if ($1 > newest[package]) newest[package] = $1
        }
        END {
            # Packages ship node_modules of their own as test data, often with no package.json.
            for (package in newest)
                if (package in installed ? newest[package] > installed[package] + 600 : package !~ /.\/node_modules\//) exit 0
            exit 1
        }' /tmp/times
}

loss_in_modules() {
    # Each package manager writes its own record last.
    installed=
    for record in .package-lock.json .yarn-integrity .yarn-state.yml .modules.yaml; do
        [ ! -f "$1/$record" ] || installed=$(stat -c %Y "$1/$record")
    done
    if ! has_one "${1%/*}" package.json || ! has_one "${1%/*}" package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock; then
        echo "without package.json and a lockfile it cannot be rebuilt"
    elif [ -z "$installed" ]; then
        echo "npm, pnpm or Yarn did not make it"
    elif has_any "$1" -type f -newermt "@$((installed + 60))" ! -path '*/node_modules/.cache/*' || has_edited_package "$1"; then
        echo "a file in it was edited after the install"
    else
        return 1
    fi
}

clear_dead loss_in_modules node_modules
