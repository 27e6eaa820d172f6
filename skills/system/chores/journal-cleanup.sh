#!/bin/sh
# /// chore
# summary = "Deletes the oldest archived journal files, past an age or a total size"
# color = "green"
# schedule = "weekly"
# paths_read = []
# paths_write = ["/var/log/journal/*"]
#
# [params]
# days = { type = "integer", default = 30, about = "How long archived entries are kept" }
# megabytes = { type = "integer", default = 500, about = "How much of the newest archives is kept" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/delete.sh"
. "$AROMBA_SKILL/lib/sweep.sh"

in_range days "$P_DAYS" 0
in_range megabytes "$P_MEGABYTES" 0
set -- /var/log/journal/*/
if [ ! -d "$1" ]; then
    echo "The journal is not kept on disk, so there is nothing to clean."
    exit
fi
must_be_writable "$1"

# journald has finished with a file once it has an @ in its name.
find "$@" -maxdepth 1 -type f -regextype posix-extended -regex '.*/(system|user-[0-9]+)@[0-9a-f-]+\.journal~?' -printf '%Ts %b %p\0' |
    sort -zrn |
    awk -v oldest=$(($(now) - P_DAYS * 86400)) -v room=$((P_MEGABYTES * 2048)) '
        BEGIN { RS = "\0" }
        (blocks += $2) > room || $1 < oldest { sub(/^[0-9]+ [0-9]+ /, ""); printf "%s%c", $0, 0 }' |
    delete_and_tell "The journal"
