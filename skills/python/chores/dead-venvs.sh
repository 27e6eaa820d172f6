#!/bin/sh
# /// chore
# summary = "Empties the virtual environments of projects that nothing has used for months"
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

# for_files FOLDER ACTION…: has find act on all but the compiled files, and turns its NUL-ended records into lines.
for_files() {
    (cd "$1" && shift && find . ! -type d ! -path '*/__pycache__/*.pyc' "$@" >/tmp/found) && tr '\n\0' '?\n' </tmp/found
}

# Prints why a file is somebody's work. Each package's RECORD has the digests of its files. Those of the environment
# itself, and any that lack a digest, must be no newer than the link to Python or than their RECORD.
handiwork() {
    if ! for_files "$1" -printf '%Ts %p\0' >/tmp/times || ! for_files "$1" -type f -exec sha256sum -z {} + >/tmp/digests; then
        echo "not all of it can be read"
        return
    fi
    venv=$1 awk '
        function hex(base64,    at, bits, value, digits) {
            for (at = 1; at <= 43; at++) {
                value = value * 64 + index("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", substr(base64, at, 1)) - 1
                for (bits += 6; bits >= 4; value %= 2 ^ bits) digits = digits sprintf("%x", int(value / 2 ^ (bits -= 4)))
            }
            return digits
        }
        function read_record(record,    source, folder, line, count, field, file, has_digest) {
            source = ENVIRON["venv"] "/" record
            folder = record
            sub(/[^\/]*\/RECORD$/, "", folder)
            while ((getline line <source) > 0) {
                if ((count = split(line, field, ",")) < 3) continue
                sub(/,[^,]*,[^,]*$/, "", line)
                if (gsub(/^"|"$/, "", line)) gsub(/""/, "\"", line)
                file = folder line
                while (sub(/[^\/]+\/\.\.\//, "", file)) continue
                known[file]
                # Debian patches the packages that it gives each environment, and leaves their digests stale.
                has_digest = sub(/^sha256=/, "", field[count - 1]) && record !~ /\/(pip|setuptools|wheel)-[^\/]*\/RECORD$/
                if (has_digest ? hex(field[count - 1]) == digest[file] : time[file] <= time[record] + 60) intact[file]
            }
            close(source)
        }
        { file = substr($0, index($0, "./") + 2) }
        FILENAME == "/tmp/digests" { digest[file] = $1; next }
        { time[file] = $1; files[++total] = file }
        END {
            for (at = 1; at <= total; at++) if (files[at] ~ /^lib(64)?\/[^\/]*\/site-packages\/[^\/]*\.dist-info\/RECORD$/) read_record(files[at])
            for (at = 1; at <= total; at++) {
                file = files[at]
                if (file in intact || file == ".lock") continue
                is_own = file ~ /^(pyvenv\.cfg|CACHEDIR\.TAG|\.gitignore|lib64|bin\/([^\/]*thon[0-9.]*|([Aa]ctivate|deactivate|pydoc)[._a-z0-9]*))$/ ||
                    file ~ /\/site-packages\/(_virtualenv\.(py|pth)|[^\/]*\.virtualenv)$/
                if (is_own && time[file] <= time["bin/python"] + 60) continue
                print (is_own || file in known ? file " was edited after the install" : "it holds files that no installer put there, such as " file)
                exit
            }
        }' /tmp/digests /tmp/times || echo "its files could not be checked"
}

loss_in_venv() {
    missing=$(unlisted "$1")
    if ! has_one "$1" pyvenv.cfg; then
        echo "it is no virtual environment"
    elif ! has_one "${1%/*}" requirements.txt uv.lock poetry.lock Pipfile.lock pdm.lock; then
        echo "without requirements.txt or a lockfile it cannot be rebuilt"
    elif [ -n "$missing" ]; then
        lines "the project does not list $missing"
    elif work=$(handiwork "$1") && [ -n "$work" ]; then
        shown "$work"
    else
        return 1
    fi
}

clear_dead loss_in_venv .venv venv
