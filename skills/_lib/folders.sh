# shellcheck shell=sh
# Walks the folders in which people keep their projects. Names may hold any byte, so they travel as arguments only.

# shown NAME: on one line, with `?` for each control character.
shown() {
    printf '%s' "$1" | tr '\001-\037\177' '?'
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

# each_folder DEPTH FUNCTION FOLDER: calls it for the folder and for those up to DEPTH below, but no links or dot-names.
each_folder() {
    "$2" "$3"
    [ "$1" -gt 0 ] || return 0
    for inner in "$3"/*; do
        if [ -d "$inner" ] && [ ! -L "$inner" ] && [ "${inner##*/}" != node_modules ]; then
            each_folder $(($1 - 1)) "$2" "$inner"
        fi
    done
}
