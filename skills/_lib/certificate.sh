# shellcheck shell=sh disable=SC2034 # chores read what is set here
# A certificate's dates. Needs common.sh and openssl.

# read_certificate PEM: sets $valid_from and $valid_until, in seconds since 1970. Fails if the text holds no certificate.
read_certificate() {
    dates=$(lines "$1" | openssl x509 -noout -startdate -enddate 2>/dev/null) || return
    valid_from=$(date -d "$(lines "$dates" | sed -n 's/^notBefore=//p')" +%s)
    valid_until=$(date -d "$(lines "$dates" | sed -n 's/^notAfter=//p')" +%s)
}

# judge_certificate NAME DAYS ADVICE: alerts DAYS before the end of the one that was read last. Automatic renewal comes
# with a third of the life left, so one that lives for days only is late when a sixth is left.
judge_certificate() {
    left=$((valid_until - $(now)))
    life=$((valid_until - valid_from))
    notice=$(($2 * 86400))
    [ "$life" -gt $((7 * 86400)) ] || [ "$notice" -lt $((life / 6)) ] || notice=$((life / 6))
    day=$(date -u -d "@$valid_until" +%F)

    if [ "$left" -le 0 ]; then
        alert --key "$1" "The certificate of $1 ran out $(duration $((-left))) ago, on $day. $3"
    elif [ "$left" -le "$notice" ]; then
        alert --key "$1" "The certificate of $1 runs out in $(duration "$left"), on $day. $3"
    else
        lines "The certificate of $1 is good for $(duration "$left"), until $day."
    fi
}
