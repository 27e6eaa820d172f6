#!/bin/sh
# /// chore
# summary = "Copies the folders that you name to your rclone remote"
# color = "green"
# schedule = "nightly"
# timeout = "8h"
#
# [params]
# remote = { type = "string", about = "A remote made with `rclone config`, and a place in it, such as offsite:bucket/web1" }
# folders = { type = "path", list = true, about = "What to copy" }
# nights = { type = "integer", default = 2, about = "Bad runs in a row that make an alert" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"

# Releases of rclone that cannot keep owners and modes ignore the variable, and would refuse the flag.
export RCLONE_CONFIG=/root/.config/rclone/rclone.conf RCLONE_ASK_PASSWORD=false RCLONE_METADATA=true

check_folder() {
    [ -d "$1" ] || fail "$1 is not a folder. Correct \`folders\`."
    [ -n "$(find -H "$1" ! -type d ! -samefile "$RCLONE_CONFIG" -print -quit)" ] || fail "$1 holds no file, so there is nothing to back up. Is its disk mounted?"
}

copy_folder() {
    if [ "${P_REMOTE%:}" = "$P_REMOTE" ]; then to=${P_REMOTE%/}$1; else to=$P_REMOTE${1#/}; fi
    # Filters count from the source, and links may give the credentials any name there. `*` stands for each odd byte.
    find -H "$1" -samefile "$RCLONE_CONFIG" -printf '/%P\0' 2>/dev/null |
        sed -zE 's|[^A-Za-z0-9/._-]+|*|g' | tr '\0' '\n' >/tmp/credentials
    # `copy` never deletes from the remote. A log that grows meanwhile is copied as far as it went at the start.
    if rclone copy "$1" "$to" --links --local-no-check-updated --exclude '.config/rclone/**' --exclude-from /tmp/credentials \
        --retries 2 --low-level-retries 3 --stats 0 --log-level ERROR >/tmp/log 2>&1; then
        lines "Copied $1 to $to."
    else
        last_error=$(excerpt "$(head -n 2 /tmp/log | sed 's/^[0-9/]* [0-9:]* //')")
        lines "FAILED to copy $1: $last_error"
    fi
}

# The run counts as bad until it ends well, since one that is stopped gets no last word.
bad_runs=$(($(recall bad-runs 0) + 1))
remember bad-runs "$bad_runs"

capture rclone listremotes || fail "rclone cannot read its configuration: $(excerpt "$complaint")"
case $P_REMOTE in
*:*) is_among "${P_REMOTE%%:*}:" "$answer" || fail "root has no remote named ${P_REMOTE%%:*}. Make it with \`rclone config\`." ;;
*) fail "\`remote\` must look like NAME:BUCKET/FOLDER, and is $P_REMOTE." ;;
esac
[ -n "$P_FOLDERS" ] || fail "\`folders\` is empty, so there is nothing to back up."
each_line "$P_FOLDERS" check_folder
each_line "$P_FOLDERS" copy_folder

if [ -z "${last_error+set}" ]; then
    remember bad-runs 0
    remember last-whole "$(now)"
    exit 0
fi
last_whole=$(recall last-whole)
if [ -n "$last_whole" ]; then since="The last whole one was $(duration $(($(now) - last_whole))) ago"; else since="None has ever worked"; fi
if [ "$bad_runs" -ge "$P_NIGHTS" ]; then
    alert "The backup has failed $(counted "$bad_runs" time) in a row. $since. Try \`rclone lsd $P_REMOTE\`. $last_error"
else
    echo "This backup is not whole. $since."
fi
