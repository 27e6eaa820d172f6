# shellcheck shell=sh
# What the database watchers share.

# judge_connections KEY SERVER USED LIMIT ORIGIN ADVICE: alerts past $P_PERCENT of the limit. ORIGIN is where that is from.
judge_connections() {
    reading="$2 has $3 of $4 connections in use ($5)"
    if [ $(($3 * 100)) -gt $(($4 * P_PERCENT)) ]; then
        alert --key "$1" "$reading, and turns clients away at the limit. $6"
    else
        lines "$reading."
    fi
}

# last_limit FILE…: the `max_connections` that these configuration files, read in this order, end up with.
last_limit() {
    for file; do [ ! -f "$file" ] || { cat "$file" && echo; }; done | awk '
        { $0 = tolower($0) }
        /^[ \t]*\[/ { is_for_others = $0 !~ /\[(mysqld|mariadbd?|server)(-[0-9.]+)?\]/ }
        !is_for_others && sub(/^[ \t]*max[-_]connections[ \t=]+["\047]?/, "") && $0 + 0 > 0 { limit = $0 + 0 }
        END { print limit }'
}
