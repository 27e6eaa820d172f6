#!/bin/sh
# /// chore
# summary = "Writes server.md beside your code, with this machine's system, services and listening ports"
# color = "yellow"
# schedule = "daily"
# each = "{folders}"
# paths_read = []
# asks = [
#     "nproc",
#     "free -b",
#     "df -P",
#     "ss -Hltnp",
#     "ps -ww -eo pid=,ppid=,etimes=,user:32=,unit:64=,comm=",
#     "systemctl list-units --type=service --state=running --plain --no-legend",
#     "docker ps --all --format '{{.Names}} {{.State}} {{.Status}}'",
# ]
#
# [params]
# folders = { type = "path", list = true, about = "The projects that get a server.md" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/machine.sh"
. "$AROMBA_SKILL/lib/processes.sh"

# The first line vouches for the rest, so that a file which someone has edited is no longer ours.
seal() {
    echo "<!-- Aromba writes this file daily, until someone edits it. $(sha256sum | cut -c 1-16) -->"
}

is_ours() {
    [ -f server.md ] && [ ! -L server.md ] && [ "$(head -n 1 server.md)" = "$(tail -n +2 server.md | seal)" ]
}

# Prints why the file's mode would not keep it from the public. A master process only starts the workers that serve.
exposure() {
    owner=$(id -un 2>/dev/null)
    case $owner in
    www-data | www | nginx | caddy | apache | http | lighttpd) lines "the folder belongs to $owner, a web server's account" && return ;;
    esac
    case $AROMBA_TARGET in
    /var/www | /var/www/*) ;;
    *) [ -e index.html ] || [ -e index.htm ] || [ -e index.php ] || return 1 ;;
    esac
    awk -v owner="$owner" '
        $6 ~ /^(nginx|openresty|apache2|httpd|caddy|frankenphp|lighttpd)$/ { name[$1] = $6; user[$1] = $4; parent[$2, $6] }
        END {
            for (pid in name) if (!((pid, name[pid]) in parent) && (user[pid] == owner || user[pid] == "root")) {
                print "the folder looks like a site, and " name[pid] " runs as " user[pid]
                exit 0
            }
            exit 1
        }' /tmp/processes
}

machine() {
    must_ask "the cores" nproc
    echo "- Name: $(uname -n)"
    echo "- System: $(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' /etc/os-release), Linux $(uname -r), $(uname -m)"
    echo "- Cores: $answer"
    read_memory
    echo "- Memory: $(size "$memory_total")"
    echo "- Swap: $(size "$swap_total")"
    must_ask "the disks" df -P
    lines "$answer" | while read -r device total _ free _ place; do
        case $device:$place in
        /dev/loop* | *:/run/*) ;;
        /dev/* | *:/) lines "- Disk \`$place\`: $(size $((free * 1024))) free of $(size $((total * 1024)))" ;;
        esac
    done
}

services() {
    if answer=$(ask systemctl list-units --type=service --state=running --plain --no-legend 2>/dev/null); then
        lines "$answer" | awk '$1 !~ /^(systemd-|dbus|user@|.*getty)/ { print "- `" $1 "`" }'
    else
        echo "Not known: systemd did not answer."
    fi
}

containers() {
    answer=$(ask docker ps --all --format '{{.Names}} {{.State}} {{.Status}}' 2>/dev/null) && [ -n "$answer" ] || return 0
    printf '\n## Containers\n\n'
    lines "$answer" | awk '{ print "- `" $1 "`: " $2 }'
}

# Any user can name a process, and an assistant will read this, so only plain characters of a name are kept.
ports() {
    must_ask "the ports" ss -Hltnp
    printf '| Address | Process | Bound to |\n|---|---|---|\n'
    lines "$answer" | awk '{
        split($0, quoted, "\"")
        gsub(/[^A-Za-z0-9._-]/, " ", quoted[2])
        print "| `" $4 "` | " quoted[2] " | " ($4 ~ /^(127\.|\[::1\])/ ? "this machine only" : "the network") " |"
    }' | sort -u
}

describe() {
    printf '# This server\n\nAs of %s. This is a live server: take care with restarts, ports and disk space.\n' "$(date +%F)"
    printf '\n## Machine\n\n' && machine
    printf '\n## Running services\n\n' && services
    containers
    printf '\n## Listening TCP ports\n\n' && ports
}

cd "$AROMBA_TARGET" || exit 1
list_processes
if reason=$(exposure); then
    if is_ours; then
        rm server.md && lines "Deleted the server.md of an earlier run."
    elif [ -e server.md ]; then
        lines "The server.md that is there was written or edited by somebody. Move it away."
    fi
    fail "Wrote no server.md in $AROMBA_TARGET, as the public might be served it: $reason. Name another folder in \`folders\`."
fi
if { [ -e server.md ] || [ -L server.md ]; } && ! is_ours; then
    lines "Left $AROMBA_TARGET/server.md alone: somebody wrote or edited it. Delete it to get a fresh one."
    exit 0
fi
describe >/tmp/page
# Its mode is 600, which keeps a web server under another account from handing it out.
draft=$(mktemp .server.md.XXXXXX) || exit 1
trap 'rm -f "$draft"' EXIT
{ seal </tmp/page && cat /tmp/page; } >"$draft" && mv -T "$draft" server.md || exit 1
lines "Wrote $AROMBA_TARGET/server.md."
if [ -e .git ] && ! grep -qsEx '/?server\.md.?' .gitignore .git/info/exclude; then
    echo "Add server.md to .git/info/exclude, so that it is neither committed nor taken for unsaved work."
fi
