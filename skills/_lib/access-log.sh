# shellcheck shell=sh
# The share of requests that a web server answered with 5xx. Needs common.sh.

# Fewer errors than this are chance, whatever their share.
FEWEST_ERRORS=5
# A rise of this many tenths of a percent since the last reading is news, even below the threshold.
JUMP=20

# The last $P_REQUESTS lines of a log, reaching back into the one that was rotated last. Only their ends are read.
# A file that was not written for a day is history, such as the last errors of a site that is gone.
last_requests() {
    for part in "$1.1" "$1"; do
        [ -n "$(find -H "$part" -mmin -1440 2>/dev/null)" ] || continue
        tail -c $((P_REQUESTS * 4096)) "$part" | tr -d '\000' | tail -n "$P_REQUESTS"
    done | tail -n "$P_REQUESTS"
}

# Prints the number of lines, of requests and of errors. A quote that a client sent is escaped, so it fakes no status.
count_statuses() {
    awk '
        !NF || /http\.log\.error/ { next }
        { seen++ }
        # What Caddy logs when no handler wrote an answer, which sends an empty 200.
        /[{, ]"status": ?0[,}]/ { requests++; next }
        match($0, /[{, ]"status": ?"?[1-5][0-9][0-9]/) || match($0, /" [1-5][0-9][0-9]/) {
            requests++
            errors += substr($0, RSTART + RLENGTH - 3, 1) == "5"
        }
        END { printf "%d %d %d\n", seen, requests, errors }'
}

as_percent() {
    echo "$(($1 / 10)).$(($1 % 10))%"
}

# judge_log FILE ADVICE. Fails if the file has lines, but none of them is a request.
judge_log() {
    [ -r "$1" ] || blind "$1" "this user may not read it. Run Aromba as root, or join the file's group."
    read -r seen requests errors <<END
$(last_requests "$1" | count_statuses)
END
    if [ "$requests" = 0 ]; then
        if [ "$seen" = 0 ]; then lines "$1: no requests in the last day."; else lines "$1: no line has a status."; fi
        return $((seen > 0))
    fi

    share=$((errors * 1000 / requests))
    last=$(recall "$1")
    remember "$1" "$share"
    reading="$errors of the last $(counted "$requests" request) got a 5xx ($(as_percent "$share")"
    reading="$reading${last:+, against $(as_percent "$last") at the last reading})"
    if [ "$errors" -ge "$FEWEST_ERRORS" ] && [ $((share >= P_PERCENT * 10 || share >= ${last:-$share} + JUMP)) = 1 ]; then
        alert --key "$1" "$(excerpt "$1"): $reading. $2"
    else
        lines "$1: $reading."
    fi
}

# watch_access_logs ADVICE HOW_TO_LOG: judges each file in $P_LOGS, and the live access logs of each folder there.
watch_access_logs() {
    in_range requests "$P_REQUESTS" 1
    [ -n "$P_LOGS" ] || fail "\`logs\` names nothing to watch."
    while IFS= read -r place; do
        judged=0
        for log in "$place" "$place"/*log "$place"/*.json "$place"/*/*log; do
            [ -f "$log" ] || continue
            case ${log#"$place"} in
            *-[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]T*) continue ;; # as Caddy names a rotated one
            *access*) ;;
            *error*) continue ;;
            esac
            if judge_log "$log" "$1"; then judged=$((judged + 1)); fi
        done
        [ "$judged" -gt 0 ] || blind "the requests" "$place holds no access log that this chore can read. $2"
    done <<END
$P_LOGS
END
}
