#!/bin/sh
# /// chore
# summary = "Says when the temporary folder is crowded"
# color = "green"
# schedule = "daily"
#
# [params]
# most = { type = "integer", default = 100000, about = "How many entries are too many" }
# ///
set -eu

entries=$(find /var/tmp -mindepth 1 -maxdepth 1 -printf x | wc -c)
echo "Entries in /var/tmp: $entries"
if [ "$entries" -gt "$P_MOST" ]; then
    alert "/var/tmp holds $entries entries, more than $P_MOST. Find out what fills it."
fi
