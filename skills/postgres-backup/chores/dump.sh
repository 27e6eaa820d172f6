#!/bin/sh
# /// chore
# summary = "Dumps each database, keeps the last seven dumps, and says how their size moves"
# color = "green"
# schedule = "nightly"
# timeout = "6h"
#
# [params]
# user = { type = "string", default = "aromba_backup", about = "The role that makes the dumps" }
# port = { type = "integer", default = 5432, about = "The server's port on 127.0.0.1" }
# databases = { type = "string", list = true, default = [], about = "Which to dump. Empty: all" }
# keep = { type = "integer", default = 7, about = "Dumps to keep of each database" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/dumps.sh"

# Prints each name with its bytes escaped as in an address, which makes it one word and a safe file name.
list_databases() {
    sql "SELECT (SELECT string_agg(CASE WHEN c ~ '[A-Za-z0-9_]' THEN c
                     ELSE regexp_replace(encode(convert_to(c, 'UTF8'), 'hex'), '..', '%\\&', 'g') END, '' ORDER BY at)
                 FROM unnest(string_to_array(name, NULL)) WITH ORDINALITY AS letters(c, at))
         FROM (SELECT unnest(string_to_array(:'named', E'\\n')) AS name UNION
               SELECT datname FROM pg_database
               WHERE :'named' = '' AND datallowconn AND NOT datistemplate AND datname <> '$scratch') AS names
         ORDER BY 1" -v named="$P_DATABASES"
}

# compare DATABASE BEFORE NOW: a small database may double on any day.
compare() {
    if [ "$2" -gt 1048576 ] && [ $(($3 * 2)) -lt "$2" ]; then
        alert --key "size $1" "The dump of $1 shrank from $(size "$2") to $(size "$3"). If nobody meant to delete that \
much, copy an older dump out of $backups/$1 before it is rotated away."
    elif [ "$3" -gt 104857600 ] && [ "$2" -gt 0 ] && [ "$3" -gt $(($2 * 2)) ]; then
        alert --key "size $1" "The dump of $1 grew from $(size "$2") to $(size "$3") in one run. Look for a table that fills up."
    fi
}

# Old dumps go only after a new one is whole and on the disk.
dump() {
    before=$(stat -c %s "$(dumps_of "$1" | head -n 1)" 2>/dev/null || echo 0)
    partial=$backups/partial
    whole=$backups/$1/$(date -u +%Y-%m-%dT%H%M%S.%3NZ).dump
    free=$(df -PB1 "$backups" | awk 'NR == 2 { print $4 }')
    # A full disk would stop the database too. A first dump is taken to be half the database's size.
    needed=$((before * 2))
    [ "$needed" != 0 ] || needed=$(sql 'SELECT pg_database_size(current_database()) / 2' -d "postgresql:///$1") || return
    if [ "$free" -lt "$needed" ]; then
        echo "it may need $(size "$needed"), and only $(size "$free") of the disk is free" >&2
        return 1
    fi
    pg_dump -w --format=custom --lock-wait-timeout=10min --file="$partial" --dbname="postgresql:///$1" &&
        mkdir -p "$backups/$1" && mv "$partial" "$whole" && sync "$whole" "$backups/$1" || return 1
    dumps_of "$1" | tail -n "+$((P_KEEP + 1))" | xargs rm -f
    bytes=$(stat -c %s "$whole")
    echo "Dumped $1: $(size "$bytes")$([ "$before" = 0 ] || echo ", after $(size "$before")")."
    compare "$1" "$before" "$bytes"
}

in_range keep "$P_KEEP" 1
umask 077
lines "${P_PORT:?} ${P_USER:?}" >"$backups/server.txt"
connect
databases=$(list_databases) || fail "Cannot list the databases."
lines "$databases" >"$backups/databases.txt"

failed=0
for database in $databases; do
    dump "$database" 2>/tmp/complaint && continue
    failed=1
    alert --key "$database" "No dump of $database: $(cause "$(cat /tmp/complaint)"). Its earlier dumps are kept."
done
pg_dumpall -w --roles-only --no-role-passwords --file="$backups/partial" && mv "$backups/partial" "$backups/roles.sql" || failed=1
rm -f "$backups/partial"
exit "$failed"
