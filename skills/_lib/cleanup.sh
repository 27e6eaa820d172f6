# shellcheck shell=sh
# Empties package caches and the dependency folders of dead projects. Only those folders are writable, so each is left
# in place, empty. Any doubt keeps a folder. Needs delete.sh.

freed=0 trouble=0

in_range days "$P_DAYS" 1

# Both questions fail for a process that ends meanwhile, so it is their answers that are judged.
find_what_is_in_use() {
    ask find -L /proc -maxdepth 2 '(' -name cwd -o -name exe ')' -printf '%D:%i\n' 2>&1 | grep -Ex '[0-9]+:[0-9]+' >/tmp/inodes ||
        blind "what is in use" "the processes' folders could not be listed. Nothing was deleted."
    ask find /proc -maxdepth 2 -name cmdline -exec grep -ahoP '/(srv|var/www|home|root)/[^\x00 ]+' '{}' + >/tmp/named 2>&1
    [ $? -le 1 ] || blind "what is in use" "$(excerpt "$(cat /tmp/named)"). Nothing was deleted."
}

# plain_start TEXT: up to the first character that a command line or a unit file might quote.
plain_start() {
    printf '%s' "${1%%[!A-Za-z0-9/._-]*}"
}

# Whether a process works in this folder, runs a program from it, or was started with a path in it.
is_in_use() {
    grep -qF -- "$(plain_start "$1")" /tmp/named || find "$1" -printf '%D:%i\n' | grep -qFxf /tmp/inodes
}

# has_any FOLDER TEST…: whether find matches anything. What cannot be searched counts as a match.
has_any() {
    searched=$1
    shift
    match=$(find "$searched" '(' "$@" ')' -print -quit) || return 0
    [ -n "$match" ]
}

# Whether a folder has something in it, and no link leads to it.
is_candidate() {
    [ -d "$1" ] && [ "$(realpath "$1")" = "$1" ] && has_any "$1" -mindepth 1
}

bytes_in() {
    du -sB1 "$1" | awk 'NR == 1 { print $1 }'
}

# delete_in FOLDER [TEST…]
delete_in() {
    emptied=$1
    shift
    deleted=$(printf '%s\0' "$emptied" | delete_paths -mindepth 1 "$@") || trouble=1
    freed=$((freed + ${deleted#* }))
    lines "Cleared $(shown "$emptied"): $(size "${deleted#* }")."
}

keep() {
    lines "Kept $(shown "$1"): $2."
}

# Adds to /tmp/processes the package managers that run under their interpreter's name, as `python3 -m pip` does.
find_interpreted_managers() {
    capture ask find /proc -maxdepth 2 -name cmdline -exec grep -ahoP \
        '^[^\x00]*(python|node)[^\x00]*\x00(.*\x00)?([^\x00]*/|-m)?\K(pip|pnpm|yarn)(?=(pkg)?[-0-9.]*([cm]?js)?\x00)' '{}' +
    [ $? -le 1 ] || blind "the package managers" "$(excerpt "${complaint:-}"). Nothing was deleted."
    lines "${answer:-}" | sed 's/^/- - - - - /' >>/tmp/processes
}

# busy_reason FOLDER PROGRAMS: prints why a cache must be left alone for now. PROGRAMS is a pattern of process names.
busy_reason() {
    if awk -v programs="^($2)\$" '$6 ~ programs { found = 1 } END { exit !found }' /tmp/processes; then
        echo "its package manager is running"
    elif has_any "$1" -mmin -60; then
        echo "it was written in the last hour"
    elif is_in_use "$1"; then
        echo "a process uses it"
    else
        return 1
    fi
}

# clear_caches PROGRAMS FOLDER…: each as a whole or not at all, since an index without its content breaks installs.
clear_caches() {
    programs=$1
    shift
    for cache; do
        is_candidate "$cache" || continue
        if reason=$(busy_reason "$cache" "$programs"); then
            keep "$cache" "$reason"
        elif [ "$(bytes_in "$cache")" -le $((P_MAX_MB * 1048576)) ] && was_used "$cache"; then
            keep "$cache" "it is under $P_MAX_MB MiB, and was used in the last $(counted "$P_DAYS" day)"
        else
            delete_in "$cache"
        fi
    done
}

was_used() {
    has_any "$1" -mtime "-$P_DAYS" -o -type f -atime "-$P_DAYS"
}

# A chore ends with this, and so fails if something could not be deleted.
report_freed() {
    echo "Freed $(size "$freed")."
    [ "$trouble" = 0 ]
}
