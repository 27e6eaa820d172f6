#!/bin/sh
# /// chore
# summary = "Says when connections near the limit, and when a client sits idle inside a transaction"
# color = "green"
# schedule = "5m"
# asks = ["ps -ww -C postgres,postmaster -o pid=,ppid=,args="]
#
# [params]
# percent = { type = "integer", default = 80, about = "The share of the limit past which it alerts" }
# limit = { type = "integer", default = 0, about = "The server's max_connections. 0: read it from its arguments and files" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/connections.sh"

# A server is the process that has no title, and whose children have one.
servers() {
    awk '$3 == "postgres:" { has_titled_child[$2] = 1; next }
        { server[$1] = $0 }
        END { for (pid in server) if (pid in has_titled_child) print server[pid] }' /tmp/processes | sort -n
}

# clients SERVER: "pid user database origin state" for each connection. Replication has a limit of its own.
clients() {
    awk -v server="$1" '$2 == server && $3 == "postgres:" {
        pid = $1
        sub(/^[^:]*: +([^ ]*: +)?/, "")
        sub(/ +$/, "")
        if ($1 != "walsender" && / (\[local\]|[^ ]+\([0-9]+\))( |$)/) print pid, $0
    }' /tmp/processes
}

# argument PATTERN: the word that follows it among the server's arguments.
argument() {
    lines "$arguments" | sed -En "s/.* ($1)([^ ]+).*/\2/p"
}

# Sets $limit and $origin, in the order in which PostgreSQL itself looks.
find_limit() {
    limit=$P_LIMIT origin="the limit that you set"
    [ "$limit" -le 0 ] || return 0
    limit=$(argument '-c ?max_connections=|--max.connections=|-N ?' | tr -cd 0-9) origin="the limit among its arguments"
    [ -z "$limit" ] || return 0
    file=$(argument config_file=)
    limit=$(last_limit "$file" "${file%/*}"/conf.d/*.conf "$data/postgresql.auto.conf") origin="the limit in its settings"
    [ -n "$limit" ] || limit=100 origin="the default limit, as its settings show none; \`limit\` corrects it"
}

busiest() {
    awk '{ print $2 " on " $3 }' /tmp/clients | sort | uniq -c | sort -rn | awk 'NR == 1 { $1 = $1 " are"; print }'
}

watch_transactions() {
    grep -E ' idle in transaction( \(aborted\))?$' /tmp/clients >/tmp/idle-here
    cat /tmp/idle-here >>/tmp/idle
    grep -Fxf /tmp/idle-before /tmp/idle-here |
        while read -r pid user database _; do
            alert --key "idle $pid" "$name: $user on $database (pid $pid) was idle inside a transaction at two runs in a \
row, and keeps its locks. Find the client that does not commit; \`SELECT pg_terminate_backend($pid)\` ends it."
        done
}

# ps fails without a word when it finds no process.
ask ps -ww -C postgres,postmaster -o pid=,ppid=,args= >/tmp/processes 2>&1 ||
    [ ! -s /tmp/processes ] || blind PostgreSQL "$(excerpt "$(cat /tmp/processes)")"
servers >/tmp/servers
[ -s /tmp/servers ] || blind PostgreSQL "no server is running. \`pg_lsclusters\` or \`docker ps -a\` says why."

recall idle >/tmp/idle-before
while read -r server _ arguments; do
    data=$(argument '-D ?')
    name="PostgreSQL ${data:+in }${data:-with pid $server}"
    clients "$server" >/tmp/clients
    find_limit
    judge_connections "$name" "$name" "$(wc -l </tmp/clients)" "$limit" "$origin" \
        "$(busiest): shrink that client's pool, or raise max_connections."
    watch_transactions
done </tmp/servers
remember idle "$(cat /tmp/idle)"
