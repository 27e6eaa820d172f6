#!/bin/sh
# /// chore
# summary = "Opens and closes the ports that your services depend on, and says when one is shut twice in a row"
# color = "green"
# schedule = "5m"
#
# [params]
# urls = { type = "url", list = true, about = "The addresses to watch; this chore takes the tcp://host:port ones" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/addresses.sh"

# Not a byte is sent. Prints nothing if the port is open.
probe() {
    split_address "$1" ""
    [ -n "$port" ] || { echo "the address names no port" && return; }
    # shellcheck disable=SC2016 # for bash, which can open a socket where sh cannot
    timeout 10 bash -c ': <>"/dev/tcp/$1/$2"' probe "$host" "$port"
    [ $? != 124 ] || echo "no answer in 10 seconds"
}

judge() {
    if [ -z "$2" ]; then
        forget "$1"
        lines "$1 is open."
    else
        trouble "$1" "$1 is shut: $(lines "$2" | sed 's/.*: //; q')" "Start the service behind it, or check the firewall on the way."
    fi
}

watch tcp
