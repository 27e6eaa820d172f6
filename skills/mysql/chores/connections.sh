#!/bin/sh
# /// chore
# summary = "Says when connections near the limit, or the server no longer listens"
# color = "green"
# schedule = "5m"
# asks = ["ss -Htanp state listening state established sport = {port}", "ss -Hxan src '*mysql*.sock'"]
#
# [params]
# port = { type = "integer", default = 3306, about = "The server's TCP port" }
# percent = { type = "integer", default = 80, about = "The share of the limit past which it alerts" }
# limit = { type = "integer", default = 0, about = "The server's max_connections. 0: read it from its files" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/connections.sh"

# Sets $limit and $origin. MySQL's `SET PERSIST` outranks the files.
find_limit() {
    limit=$P_LIMIT origin="the limit that you set"
    [ "$limit" -le 0 ] || return 0
    origin="the limit in its settings"
    limit=$(sed -En 's/.*"max_connections" *: *\{ *"Value" *: *"([0-9]+)".*/\1/p' /var/lib/mysql/mysqld-auto.cnf 2>/dev/null)
    [ -n "$limit" ] || limit=$(last_limit /etc/my.cnf /etc/my.cnf.d/*.cnf /etc/mysql/conf.d/*.cnf \
        /etc/mysql/mysql.conf.d/*.cnf /etc/mysql/mariadb.conf.d/*.cnf /etc/mysql/my.cnf)
    [ -n "$limit" ] || limit=151 origin="the default limit, as its settings show none; \`limit\` corrects it"
}

must_ask MySQL ss -Htanp state listening state established sport = "$P_PORT"
tcp=$answer
must_ask MySQL ss -Hxan src '*mysql*.sock'
socket_file=$answer

case $tcp$socket_file in
*'"docker-proxy"'*) blind "MySQL's connections" "it runs in a container, whose sockets the host cannot count. Turn this chore off." ;;
*LISTEN*) ;;
*) blind MySQL "nothing listens on port $P_PORT or on its socket file. \`systemctl status mysql\` says why." ;;
esac

over_tcp=$(lines "$tcp" | grep -c ^ESTAB)
over_file=$(lines "$socket_file" | grep -c ' ESTAB ')
find_limit
judge_connections full MySQL $((over_tcp + over_file)) "$limit" "$origin" \
    "$over_tcp came over TCP and $over_file through the socket file. \`SHOW PROCESSLIST\` says whose they are: \
shrink that client's pool, or raise max_connections."
