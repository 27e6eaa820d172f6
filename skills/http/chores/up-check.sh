#!/bin/sh
# /// chore
# summary = "Fetches your addresses, and says when one fails or is slow twice in a row"
# color = "green"
# schedule = "5m"
#
# [params]
# urls = { type = "url", list = true, about = "The addresses to watch; this chore takes the http:// and https:// ones" }
# slow_ms = { type = "integer", default = 3000, about = "An answer that takes longer is slow" }
# timeout_seconds = { type = "integer", default = 15, about = "No answer by then is a failure" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/addresses.sh"

probe() {
    curl --disable --silent --globoff --location --max-redirs 10 --proto-redir =http,https --max-time "$P_TIMEOUT_SECONDS" \
        --user-agent aromba-up-check --output /dev/null --write-out '%{exitcode} %{http_code} %{time_total} %{errormsg}' "$1"
}

judge() {
    read -r code status seconds error <<END
$2
END
    took=$(awk -v seconds="$seconds" 'BEGIN { printf "%d", seconds * 1000 }')
    if [ "$code" != 0 ]; then
        trouble "down $1" "$1 did not answer: $(excerpt "$error")" "Check that its service runs, and try \`curl -v $(quoted "$1")\`."
    # A page that asks for a login is up.
    elif [ "$status" -ge 400 ] && [ "$status" != 401 ]; then
        trouble "down $1" "$1 answered $status" "See its server's error log."
    elif forget "down $1" && [ "$took" -gt "$P_SLOW_MS" ]; then
        trouble "slow $1" "$1 is slow: it answered $status in $took ms" "Check its server's load, and its database."
        return
    else
        lines "$1 answered $status in $took ms."
    fi
    forget "slow $1"
}

watch 'http|https'
