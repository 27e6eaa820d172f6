# shellcheck shell=sh
# What every official chore shares: numbers in words, remembered readings, and owning up to a blind spot.

# Programs are parsed here, so they must speak plain English and count bytes.
export LC_ALL=C

# size BYTES: "1.4 GiB".
size() {
    awk -v n="$1" 'BEGIN {
        split("B KiB MiB GiB TiB PiB", unit)
        for (i = 1; n >= 1024 && i < 6; i++) n /= 1024
        printf (i > 1 && n < 9.95 ? "%.1f %s\n" : "%.0f %s\n"), n, unit[i]
    }'
}

# counted NUMBER NOUN [PLURAL]: "1 file", "3 files".
counted() {
    if [ "$1" = 1 ]; then printf '1 %s\n' "$2"; else printf '%s %s\n' "$1" "${3:-$2s}"; fi
}

# duration SECONDS: "5 hours", rounded down.
duration() {
    if [ "$1" -ge 172800 ]; then
        counted $(($1 / 86400)) day
    elif [ "$1" -ge 7200 ]; then
        counted $(($1 / 3600)) hour
    elif [ "$1" -ge 120 ]; then
        counted $(($1 / 60)) minute
    else
        counted "$1" second
    fi
}

now() {
    date +%s
}

# lines TEXT: prints it with a line break at its end, or nothing if it is empty. Unlike echo, it keeps backslashes.
lines() {
    [ -z "$1" ] || printf '%s\n' "$1"
}

line_count() {
    lines "$1" | wc -l
}

# is_among ITEM LIST: whether it is one of the list's lines.
is_among() {
    case "
$2
" in
    *"
$1
"*) ;;
    *) return 1 ;;
    esac
}

# each_line TEXT COMMAND…: calls the command with each line of a list parameter.
each_line() {
    while IFS= read -r line <&8; do
        [ -z "$line" ] || with_last "$line" "$@" 8<&-
    done 8<<LINES
$1
LINES
}

# with_last LINE TEXT COMMAND…: the command, with LINE as its last argument.
with_last() {
    last=$1
    shift 2
    "$@" "$last"
}

# shown NAME: on one line, with `?` for each control character.
shown() {
    printf '%s' "$1" | tr '\001-\037\177' '?'
}

# quoted WORD: safe for the owner to paste into a shell.
quoted() {
    case $1 in
    *[!A-Za-z0-9_./:@-]*) printf "'%s'\n" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")" ;;
    *) lines "$1" ;;
    esac
}

# excerpt TEXT: on one line, and short enough for an alert.
excerpt() {
    printf '%s' "$1" | tr -s '\n\r\t' ' ' | cut -c 1-300
}

# listed: joins the first five lines of its input with commas, and counts the rest.
listed() {
    awk 'NR <= 5 { printf "%s%s", (NR > 1 ? ", " : ""), $0 } END { if (NR > 5) printf " and %d more", NR - 5; print "" }'
}

# remember KEY VALUE: keeps a reading for later runs. A key is any text, such as an address or a folder's name.
remember() {
    set -- "$(reading_file "$1")" "$2"
    printf '%s\n' "$2" >"$1.new" && mv "$1.new" "$1"
}

# recall KEY [DEFAULT]: what was remembered.
recall() {
    cat "$(reading_file "$1")" 2>/dev/null || lines "${2:-}"
}

forget() {
    rm -f "$(reading_file "$1")"
}

reading_file() {
    printf '%s/reading-%s\n' "$AROMBA_STATE" "$(printf '%s' "$1" | sha256sum | cut -c 1-32)"
}

# fail TEXT: ends the run as a failure.
fail() {
    lines "$1" >&2
    exit 1
}

# in_range NAME VALUE LEAST: fails the run on a parameter that is too small, or large enough to overflow a sum.
in_range() {
    [ $(($2 >= $3 && $2 <= 1000000)) = 1 ] || fail "\`$1\` must be from $3 to 1000000, not $2."
}

# blind WHAT WHY: "Cannot see WHAT: WHY". The run fails, so that it clears none of the alerts that are open.
blind() {
    alert --key blind "Cannot see $1: $2"
    exit 1
}

# capture COMMAND…: puts its output in $answer and its errors in $complaint, so that no warning is read as data.
capture() {
    answer=$("$@" 2>"$TMPDIR/captured")
    set -- $?
    complaint=$(cat "$TMPDIR/captured")
    return "$1"
}

# must_ask WHAT WORDS…: captures the answer. The watcher is blind to WHAT if the question fails.
must_ask() {
    asked_about=$1
    shift
    capture ask "$@" || blind "$asked_about" "\`$*\` failed: $(excerpt "${complaint:-$answer}")"
}
