#!/bin/sh
# /// chore
# summary = "Says when a file or folder that should keep changing has stopped"
# color = "green"
# schedule = "hourly"
#
# [params]
# paths = { type = "path", list = true, about = "Files or folders that something should keep writing" }
# hours = { type = "integer", default = 24, about = "How long each may stay unchanged" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"

# A file dated in the future would look fresh until then. SQLite writes to a file beside the database first.
newest_change() {
    [ ! -f "$1-wal" ] || set -- "$1" "$1-wal"
    find -H "$@" -type f ! -newermt '+5 minutes' -printf '%Ts\n' | awk '$1 > newest { newest = $1 } END { print newest }'
}

watch() {
    changed=$(newest_change "$1")
    if [ -z "$changed" ]; then
        alert --key "$1" "$1 is missing, or holds no file with a date in the past. Check what should be writing there."
        return
    fi
    age=$(($(now) - changed))
    if [ "$age" -gt $((P_HOURS * 3600)) ]; then
        alert --key "$1" "$1 has not changed for $(duration "$age"), and should every $(counted "$P_HOURS" hour). \
What writes it may be running and stuck: read its log."
    else
        lines "$1 changed $(duration $((age > 0 ? age : 0))) ago."
    fi
}

[ -n "$P_PATHS" ] || blind "any data" "\`paths\` is empty. Set it with \`aromba-verify chore set data/freshness paths=PATH\`."
each_line "$P_PATHS" watch
