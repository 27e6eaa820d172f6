#!/bin/sh
# /// chore
# summary = "Says which Node process has held each port since when, and which were started by hand and forgotten"
# color = "green"
# schedule = "daily"
# paths_read = []
# paths_write = []
# asks = [
#     "ps -ww -eo pid=,ppid=,etimes=,user:32=,unit:64=,comm=",
#     "ss -Hltnp",
# ]
#
# [params]
# days = { type = "integer", default = 7, about = "Days for which a process that was started by hand may hold a port" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/processes.sh"

# Prints "port pid seconds user keeper name" for each port that Node holds. The keeper is a unit, pm2, or "-".
holders() {
    awk 'FILENAME == "/tmp/processes" {
        parent[$1] = $2; age[$1] = $3; user[$1] = $4; unit[$1] = $5; name[$1] = $6
        next
    }
    function keeper(pid,    above) {
        for (above = pid; above in name; above = parent[above]) if (name[above] == "PM2") return "pm2"
        return unit[pid] ~ /^(-|(session-.*|init)\.scope|sshd?\.service)$/ ? "-" : unit[pid]
    }
    match($0, /pid=[0-9]+/) {
        pid = substr($0, RSTART + 4, RLENGTH - 4)
        sub(/.*:/, "", $4)
        if (name[pid] ~ /^(node|nodejs|node-MainThread|MainThread|next-.*|bun|deno|PM2)$/)
            print $4, pid, age[pid], user[pid], keeper(pid), name[pid]
    }' /tmp/processes - | sort -un
}

must_ask "the ports" ss -Hltnp
sockets=$answer
list_processes
lines "$sockets" | holders >/tmp/holders

while read -r port pid seconds user keeper name; do
    taken="Port $port is taken by $name (pid $pid, user $user) since $(date -d "@$(($(now) - seconds))" '+%-d %B %Y')"
    if [ "$keeper" != - ]; then
        lines "$taken, under $keeper."
    elif [ "$seconds" -lt $((P_DAYS * 86400)) ]; then
        lines "$taken, started by hand."
    else
        alert --key "$port" "$taken, started by hand. No service can have that port meanwhile, and this process will \
not be back after a reboot. End it with \`kill $pid\`, or give it a unit."
    fi
done </tmp/holders
[ -s /tmp/holders ] || echo "No Node process holds a port."
