# shellcheck shell=sh
# Deleting with care. Paths travel separated by NUL, and nothing is written on the way, as the disk may be full.
# Needs delete.sh.

# Sets $OPEN_FILES to what any process has open, mapped or as its working folder, in the places that are cleaned.
read_open_files() {
    # find says 1 when a process ends under it, or belongs to another user.
    OPEN_FILES=$(ask find /proc -maxdepth 3 -ignore_readdir_race \( -lname '/tmp/*' -o -lname '/var/tmp/*' \
        -o -lname '/var/log/*' -o -lname '/var/cache/apt/*' \) -printf '%l\n' 2>/dev/null) || [ $? = 1 ] ||
        blind "which files are in use" "the question failed, so nothing was deleted."
}

# Passes on the paths that are not open, and hold nothing that is. When in doubt it holds a path back: one with a line
# break is compared by its first line, and an answer that was redacted by what comes before the mark.
not_in_use() {
    { printf '%s\0' "$OPEN_FILES" && cat; } | awk '
        BEGIN { RS = "\0" }
        NR == 1 {
            for (count = split($0, open, "\n"); count > 0; count--) {
                path = open[count]
                if (mark = index(path, "[redacted]")) begins[substr(path, 1, mark - 1)]
                do busy[path]; while (sub(/\/[^\/]*$/, "", path))
            }
            next
        }
        {
            split($0, line, "\n")
            for (start in begins) if (index($0, start) == 1) next
            if (!(line[1] in busy)) printf "%s%c", $0, 0
        }'
}

# delete_and_tell WHAT: deletes the paths on its input, and says what that really freed. Fails if one stays.
delete_and_tell() {
    # shellcheck disable=SC2119 # no tests: each path goes whole
    deleted=$(delete_paths)
    set -- "$1" $?
    echo "$1: deleted $(counted "${deleted% *}" file), freed $(size "${deleted#* }")."
    return "$2"
}

must_be_writable() {
    [ -w "$1" ] || blind "what to clean in $1" "it is missing, or only root may change it."
}
