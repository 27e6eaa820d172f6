#!/bin/sh
# /// chore
# summary = "Says when a database has had no dump for too long"
# color = "green"
# schedule = "daily"
# paths_read = ["/var/lib/aromba-backups/postgres"]
# paths_write = []
# network = false
#
# [params]
# hours = { type = "integer", default = 36, about = "How old the newest dump may be" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/dumps.sh"

advice="\`aromba-verify run postgres-backup/dump --once\` makes one, or says why not."

[ -n "$(dumped_databases)" ] || alert "PostgreSQL has never been backed up here. $advice"
for database in $(dumped_databases); do
    newest=$(dumps_of "$database" | head -n 1)
    if [ -z "$newest" ]; then
        alert --key "$database" "$database has no backup. $advice"
        continue
    fi
    made=$(stat -c %Y "$newest")
    age=$(($(now) - made))
    if [ "$age" -gt $((P_HOURS * 3600)) ]; then
        alert --key "$database" "No backup of $database since $(date -d "@$made" '+%-d %B %Y'), $(duration "$age") ago. $advice"
    else
        echo "$database was dumped $(duration "$age") ago."
    fi
done
