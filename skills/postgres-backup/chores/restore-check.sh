#!/bin/sh
# /// chore
# summary = "Restores the newest dump of each database into a scratch database, and drops that again"
# color = "yellow"
# schedule = "weekly"
# timeout = "6h"
# paths_read = ["/var/lib/aromba-backups/postgres"]
# paths_write = []
# asks = ["df -P"]
#
# [params]
# data = { type = "string", default = "/var/lib/postgresql", about = "Where the server keeps its data, to see if a restore has room" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/dumps.sh"

mark="Aromba checks dumps here, and drops it afterwards"

# A database of this name that lacks the mark is somebody's own.
drop_scratch() {
    case $(sql "SELECT 'is ' || coalesce(shobj_description(oid, 'pg_database'), '') FROM pg_database WHERE datname = '$scratch'") in
    '') ;;
    "is $mark") sql "DROP DATABASE $scratch" || fail "Cannot drop the database $scratch." ;;
    *) fail "The server has a database named $scratch that this chore did not make. Rename or drop it." ;;
    esac
}

# The free bytes of the file system that is mounted nearest above the data.
free_bytes() {
    lines "$disks" | awk 'index(ENVIRON["P_DATA"] "/", $6 == "/" ? "/" : $6 "/") == 1 && length($6) >= longest {
        longest = length($6)
        free = $4 * 1024
    } END { printf "%.0f", free }'
}

check() {
    newest=$(dumps_of "$1" | head -n 1)
    [ -n "$newest" ] || { alert --key "$1" "There is no dump of $1 to restore. Read the receipt of postgres-backup/dump." && return; }
    # The copy, and as much again for its write-ahead log. Filling the server's disk would stop the real database.
    needed=$(sql 'SELECT 2 * pg_database_size(current_database())' -d "postgresql:///$1" 2>/dev/null) || needed=$(($(stat -c %s "$newest") * 20))
    if [ "$(free_bytes)" -lt "$needed" ]; then
        alert --key "$1" "The dump of $1 was not checked: that needs $(size "$needed"), and $P_DATA has $(size "$(free_bytes)") free."
        return
    fi
    sql "CREATE DATABASE $scratch TEMPLATE template0; COMMENT ON DATABASE $scratch IS '$mark';
         REVOKE ALL ON DATABASE $scratch FROM PUBLIC" || fail "Cannot make a scratch database. $PGUSER needs CREATEDB."
    if complaint=$(pg_restore -w --exit-on-error --no-owner --no-privileges --no-comments --no-tablespaces \
        --no-publications --no-subscriptions --dbname="$scratch" "$newest" 2>&1); then
        tables=$(sql "SELECT count(*) FROM pg_stat_user_tables" -d "$scratch")
        echo "Restored $1 from ${newest##*/}: $(counted "$tables" table)."
    else
        alert --key "$1" "The dump $newest does not restore: $(cause "$complaint"). Make a new one, and check again."
    fi
    drop_scratch
}

[ -n "$(dumped_databases)" ] || blind "any dump" "run postgres-backup/dump first."
must_ask "the free space" df -P
disks=$answer
connect
drop_scratch
for database in $(dumped_databases); do check "$database"; done
