#!/bin/sh
# /// chore
# summary = "Says when pm2 has died, has given up on an app, or keeps restarting one"
# color = "green"
# schedule = "5m"
# paths_read = [
#     "/root/.pm2/pm2.log", "/home/*/.pm2/pm2.log",
#     "/root/.pm2/pm2.pid", "/home/*/.pm2/pm2.pid",
# ]
# paths_write = []
# asks = ["ps -ww -eo pid=,ppid=,etimes=,user:32=,unit:64=,comm="]
#
# [params]
# crashes = { type = "integer", default = 3, about = "Crashes of one app since the last run that make an alert" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/processes.sh"

# troubles OFFSET: reads pm2's log. Prints "errored 0 APP", and "crashed COUNT APP" for crashes past that many bytes.
troubles() {
    awk -v offset="$1" -v enough="$P_CRASHES" '
        { is_new = (read += length($0) + 1) > offset }
        /New PM2 Daemon started|PM2 successfully stopped/ { split("", errored); split("", stopping) }
        match($0, / Stopping app:.* id:[0-9]+$/) {
            app = substr($0, RSTART + 14)
            sub(/ id:/, ":", app)
            stopping[app] = 1
            delete errored[app]
        }
        match($0, / App \[.*:[0-9]+\] (online|exited)/) {
            app = substr($0, RSTART + 6, RLENGTH - 14)
            if (/\] online$/) { delete errored[app]; delete stopping[app] }
            else if (is_new && !(app in stopping) && !/code \[0\] via signal \[SIGINT\]/) crashes[app]++
        }
        /had too many unstable restarts/ { errored[app] = 1 }
        END {
            for (app in errored) print "errored", 0, app
            for (app in crashes) if (crashes[app] >= enough && !(app in errored)) print "crashed", crashes[app], app
        }' | sort
}

# Fills /tmp/troubles from the last 8 MiB of the log. The first run only marks where it ends.
read_log() {
    length=$(stat -c %s "$1")
    seen=$(recall "$1" "$length")
    [ "$seen" -le "$length" ] || seen=0
    skipped=$((length > 8388608 ? length - 8388608 : 0))
    tail -c "+$((skipped + 1))" "$1" | head -c $((length - skipped)) | troubles $((seen - skipped)) >/tmp/troubles
    remember "$1" "$length"
}

watch() {
    user=$(shown "${1##*/}")
    pid=$(head -c 20 "$1/.pm2/pm2.pid" | tr -cd 0-9)
    if ! awk -v pid="$pid" '$1 == pid && $6 == "PM2" { found = 1 } END { exit !found }' /tmp/processes; then
        alert --key "$user" "$user's pm2 (pid $pid) is gone, so nothing restarts its apps. As $user, run \`pm2 resurrect\`."
        return
    fi
    [ -f "$1/.pm2/pm2.log" ] || blind "$user's pm2" "its log, .pm2/pm2.log, is missing. \`pm2 update\` starts a new one."
    read_log "$1/.pm2/pm2.log"
    while read -r trouble count app; do
        case $trouble in
        errored) what="crashed so often that pm2 gave up, and is down" ;;
        *) what="crashed $(counted "$count" time) since the last run" ;;
        esac
        alert --key "$user $app" "$user's app ${app%:*} $what. \`pm2 logs ${app##*:} --err\` says why."
    done </tmp/troubles
    [ -s /tmp/troubles ] || lines "$user's pm2 runs, and none of its apps keeps crashing."
}

list_processes
# pm2 deletes this file when it is stopped on purpose.
for home in /root /home/*; do
    [ ! -f "$home/.pm2/pm2.pid" ] || watch "$home"
done
[ -n "${user:-}" ] || blind pm2 "no user runs it. Start it with \`pm2 resurrect\`, or turn this chore off."
