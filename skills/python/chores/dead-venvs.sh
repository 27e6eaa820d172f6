#!/bin/sh
# /// chore
# summary = "Empties the virtual environments of projects that nothing has used for months"
# color = "yellow"
# schedule = "weekly"
# timeout = "1h"
# paths_read = [
#     "/srv", "/var/www", "/root/*", "/home/*/*",
#     "/etc/systemd/system", "/etc/cron*", "/var/spool/cron", "/etc/supervisor", "/etc/nginx", "/etc/apache2", "/etc/uwsgi",
#     "/root/.pm2/dump.pm2", "/home/*/.pm2/dump.pm2", "/root/.config/systemd", "/home/*/.config/systemd",
# ]
# paths_write = [
#     "/srv/*/.venv", "/srv/*/*/.venv",
#     "/var/www/*/.venv", "/var/www/*/*/.venv",
#     "/root/*/.venv", "/root/*/*/.venv",
#     "/home/*/*/.venv", "/home/*/*/*/.venv",
#     "/srv/*/venv", "/srv/*/*/venv",
#     "/var/www/*/venv", "/var/www/*/*/venv",
#     "/root/*/venv", "/root/*/*/venv",
#     "/home/*/*/venv", "/home/*/*/*/venv",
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

# Package names compare without case, and with `-`, `_` and `.` as one.
plain_names() {
    tr 'A-Z_.' 'a-z--'
}

# Prints the packages that someone asked for by name, and that the project does not list. Its own package needs no listing.
unlisted() {
    cat "${1%/*}"/requirements*.txt "${1%/*}"/requirements/*.txt "${1%/*}"/*.lock "${1%/*}/pyproject.toml" 2>/dev/null |
        plain_names | tr -cs 'a-z0-9-' '\n' >/tmp/listed
    for mark in "$1"/lib/python*/site-packages/*.dist-info/REQUESTED; do
        package=${mark%/*}
        package=${package##*/}
        [ ! -e "$mark" ] || lines "${package%%-*}"
    done | plain_names | grep -vFx -f /tmp/listed -e pip -e setuptools -e wheel | listed
}

# Whether a package has a file that is newer than pip's record of it.
was_edited() {
    installed=$(find "$1/lib" -name RECORD -printf '%Ts\n' | sort -n | tail -n 1)
    [ -n "$installed" ] && has_any "$1/lib" -type f -newermt "@$((installed + 60))" ! -name '*.pyc'
}

loss_in_venv() {
    missing=$(unlisted "$1")
    if ! has_one "$1" pyvenv.cfg; then
        echo "it is no virtual environment"
    elif ! has_one "${1%/*}" requirements.txt uv.lock poetry.lock Pipfile.lock pdm.lock; then
        echo "without requirements.txt or a lockfile it cannot be rebuilt"
    elif [ -n "$missing" ]; then
        lines "the project does not list $missing"
    elif find "$1" -mindepth 1 -maxdepth 1 -printf '%f\n' |
        grep -qvEx 'bin|etc|include|lib|lib64|man|share|pyvenv\.cfg|CACHEDIR\.TAG|\.gitignore|\.lock'; then
        echo "it holds files that no installer put there"
    elif was_edited "$1"; then
        echo "a file in it was edited after the install"
    else
        return 1
    fi
}

clear_dead loss_in_venv .venv venv
