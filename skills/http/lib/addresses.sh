# shellcheck shell=sh disable=SC2034 # chores read what is set here

# split_address URL DEFAULT_PORT: sets $host, without the brackets of an IPv6 address, and $port.
split_address() {
    authority=${1#*://}
    authority=${authority%%[/?#]*}
    authority=${authority##*@}
    port=${authority##*\]}
    case $port in
    *:*) port=${port##*:} host=${authority%:*} ;;
    *) port=$2 host=$authority ;;
    esac
    host=${host#\[}
    host=${host%\]}
}

# watch SCHEMES: calls the chore's `probe URL` for each address of those schemes, then `judge NAME RESULT`, where NAME
# is the address without its password. Eight are probed at once, so that a few dead ones do not use up the run's time.
watch() {
    addresses=$(lines "$P_URLS" | grep -E "^($1)://" | sort -u)
    if [ -z "$addresses" ]; then
        echo "Nothing to watch: \`urls\` has no address that begins with $(echo "$1" | sed 's/|/ or /')."
        return
    fi

    set -f
    number=0
    for url in $addresses; do
        number=$((number + 1))
        probe "$url" >"/tmp/$number" 2>&1 </dev/null &
        [ $((number % 8)) != 0 ] || wait
    done
    wait

    number=0
    for url in $addresses; do
        number=$((number + 1))
        judge "$(lines "$url" | sed -E 's|^([a-z]+://)[^/?#]*@|\1|')" "$(cat "/tmp/$number")"
    done
}

# trouble KEY TEXT ADVICE: once is a line in the receipt, twice in a row an alert.
trouble() {
    read -r times since <<END
$(recall "$1" "0 $(now)")
END
    times=$((times + 1))
    remember "$1" "$times $since"
    if [ "$times" -lt 2 ]; then
        lines "$2. A second time in a row will be an alert."
    else
        alert --key "$1" "$2, at $times checks in a row over $(duration $(($(now) - since))). $3"
    fi
}
