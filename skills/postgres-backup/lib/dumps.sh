# shellcheck shell=sh disable=SC2034,SC2154 # capture sets $answer, and chores read what is set here
# The dumps on disk, and the server that they come from.
#
# Each database has a folder, named as in an address ("my%20shop"), with a file for each dump, named by its time.

backups=/var/lib/aromba-backups/postgres
scratch=aromba_restore_check

# The folders of the databases that the last run set out to dump.
dumped_databases() {
    cat "$backups/databases.txt" 2>/dev/null
}

# dumps_of DATABASE: newest first.
dumps_of() {
    find "$backups/$1" -maxdepth 1 -name '[0-9]*Z.dump' 2>/dev/null | sort -r
}

# sql STATEMENT [OPTION…]
sql() {
    statement=$1
    shift
    lines "$statement" | psql -XAtqw -v ON_ERROR_STOP=1 -d postgres "$@"
}

# cause TEXT: an excerpt without the server's warnings, which may come at each sign-in and would crowd out the error.
cause() {
    excerpt "$(lines "$1" | awk '!/^(DETAIL|HINT):/ { is_warning = /WARNING:/ } !is_warning')"
}

# The restore check has no settings of its own: it uses those of the last dump.
connect() {
    read -r PGPORT PGUSER <"$backups/server.txt"
    PGPASSWORD=$(tr -d '\r\n' <"$AROMBA_SECRETS/password")
    export PGHOST=127.0.0.1 PGPORT PGUSER PGPASSWORD PGCONNECT_TIMEOUT=30
    capture sql 'SHOW server_version_num' ||
        fail "Cannot sign in to PostgreSQL on port $PGPORT as $PGUSER: $(cause "$complaint")"
    # A dump by a newer client may not restore into this server.
    PATH=/usr/lib/postgresql/$((answer / 10000))/bin:$PATH
}
