#!/bin/sh
# /// chore
# summary = "Says when gunicorn or uvicorn is missing, keeps restarting, or keeps losing its workers"
# color = "green"
# schedule = "5m"
# paths_read = []
# paths_write = []
# asks = [
#     "ps -ww -eo pid=,ppid=,etimes=,user:32=,unit:64=,comm=",
#     "pgrep -f '(^|/|-m )(gunicorn|uvicorn)'",
#     "pgrep -f 'from multiprocessing[.]resource_tracker import'",
# ]
#
# [params]
# expect = { type = "integer", default = 1, about = "How many servers should be running" }
# young = { type = "integer", default = 60, about = "Seconds under which a process counts as just started" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/processes.sh"

# Prints "pid seconds user unit workers oldest" for each server. `oldest` is the age of its oldest worker.
servers() {
    awk -v helpers="$helpers" 'FILENAME == "-" { is_match[$1] = 1; next }
        index(" " helpers " ", " " $1 " ") { next }
        $1 in is_match && $6 ~ /^(python|gunicorn|uvicorn)/ { server[$1] = $1 " " $3 " " $4 " " $5; parent[$1] = $2 }
        { workers[$2]++; if ($3 > oldest[$2]) oldest[$2] = $3 }
        END { for (pid in server) if (!(parent[pid] in server)) print server[pid], workers[pid] + 0, oldest[pid] + 0 }
    ' - /tmp/processes | sort -n
}

# twice SIGN: notes it for the next run, and says whether the last run saw it too. Once is a deploy; twice is a loop.
twice() {
    lines "$1" >>/tmp/signs
    is_among "$1" "$(recall signs)"
}

# find_pids PATTERN: pgrep fails with 1 when it finds nothing.
find_pids() {
    capture ask pgrep -f "$1" || [ $? = 1 ] || blind "the processes" "$(excerpt "$complaint")"
}

find_pids '(^|/|-m )(gunicorn|uvicorn)'
matches=$answer
# `uvicorn --workers` has one child that is no worker, and lives as long as the server.
find_pids 'from multiprocessing[.]resource_tracker import'
helpers=$(lines "$answer" | tr '\n' ' ')
list_processes
lines "$matches" | servers >/tmp/servers
: >/tmp/signs

while read -r pid seconds user unit workers oldest; do
    case $unit in
    *.service) server="The server of $unit" advice="\`journalctl -u $unit\` says why." ;;
    *) server="A server of $user" advice="Its error log says why." ;;
    esac
    if [ "$seconds" -lt "$P_YOUNG" ] && [ "$(recall "$server")" != "$pid" ] && twice "restart $server"; then
        alert --key "$server" "$server had just started at two runs in a row, now $(duration "$seconds") ago. $advice"
    elif [ "$seconds" -ge "$P_YOUNG" ] && [ "$workers" -gt 0 ] && [ "$oldest" -lt "$P_YOUNG" ] && twice "workers $pid"; then
        alert --key "$server" "$server keeps losing its workers: at two runs in a row none was older than \
$(duration "$P_YOUNG"). They crash, time out or run out of memory. $advice"
    else
        lines "$server (pid $pid) has been up for $(duration "$seconds"), with $(counted "$workers" worker)."
    fi
    remember "$server" "$pid"
done </tmp/servers
remember signs "$(cat /tmp/signs)"

running=$(wc -l </tmp/servers)
if [ "$running" -lt "$P_EXPECT" ]; then
    alert --key missing "Found $running of $(counted "$P_EXPECT" "gunicorn or uvicorn server") running. \
\`systemctl --failed\` may name the missing one."
fi
