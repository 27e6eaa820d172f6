# shellcheck shell=sh
# Reads JSON on a server that has no jq.

# json_rows PLACE FIELD…: a line of tab-separated fields for each object at PLACE, with "-" for an empty one.
# A place or a field is its keys joined by `/`, whatever arrays lie between. It fails for what is not whole JSON.
json_rows() {
    place=$1
    shift
    # Records are split at quotes, so they are in turn outside and inside a string.
    awk -v place="$place" -v fields="$*" '
    BEGIN { RS = "\""; columns = split(fields, field, " "); depth = 0 }
    function here() { return path[depth] (key[depth] == "" ? "" : "/" key[depth]) }
    function close_object(    at, value) {
        if (path[depth] != place) return
        for (at = 1; at <= columns; at++) {
            value = found[place "/" field[at]]
            gsub(/\\\\/, "\001", value); gsub(/\\[bfnrt]/, " ", value); gsub(/\\u..../, "?", value)
            gsub(/\\/, "", value); gsub(/\001/, "\\\\", value)
            printf "%s%s", (value == "" ? "-" : value), (at < columns ? "\t" : "\n")
        }
        split("", found)
    }
    inside {
        string = string $0
        if (match($0, /\\+$/) && RLENGTH % 2) { string = string "\""; next }
        inside = 0; has_string = 1
        next
    }
    {
        gsub(/[ \t\r\n]/, "")
        if (has_string && /^:/) key[depth] = string; else if (has_string) found[here()] = string
        string = ""; inside = 1
        if (match($0, /^:[-0-9a-z.E+]+/)) found[here()] = substr($0, 2, RLENGTH - 1)
        gsub(/[^][{}]/, "")
        for (at = 1; at <= length($0); at++) {
            mark = substr($0, at, 1)
            if (mark == "{" || mark == "[") { path[depth + 1] = here(); key[++depth] = ""; began = 1 }
            else { if (mark == "}") close_object(); depth-- }
        }
    }
    END { exit !began || depth != 0 }'
}
