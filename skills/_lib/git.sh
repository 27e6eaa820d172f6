# shellcheck shell=sh
# Reads other people's repositories.
#
# A repository's configuration can name programs for git to run (filters, monitors, hooks, transports), and a watcher
# can read more than the repository's owner. So git is shown a stand-in for `.git`: the real objects, references and
# index, under a configuration of our own.

export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null GIT_OPTIONAL_LOCKS=0 GIT_NO_REPLACE_OBJECTS=1

# The settings that say how the files are to be read. None names a program.
harmless='^(core\.(repositoryformatversion|filemode|symlinks|ignorecase|autocrlf|eol|sparsecheckout)|extensions\.(objectformat|refstorage))$'

# each_repository FUNCTION CHORE: calls it once for each repository up to two levels below $P_FOLDERS, or the usual
# places, and counts them in $found.
each_repository() {
    on_repository=$1 found=0
    visited=$(mktemp -d)
    if [ -n "$P_FOLDERS" ]; then
        each_line "$P_FOLDERS" search_named
    else
        for place in /srv /var/www /opt /root /home/*; do each_folder 2 visit "$place"; done
    fi
    [ "$found" != 0 ] || blind "any repository" "none lies within two levels of \
$(lines "${P_FOLDERS:-/srv, /var/www, /opt or a home}" | listed). Name the right place with \`aromba-verify chore set $2 folders=PATH\`."
}

# each_folder DEPTH FUNCTION FOLDER: calls it for the folder and for those up to DEPTH below, but no links or dot-names.
# Names may hold any byte, so they travel as arguments only.
each_folder() {
    "$2" "$3"
    [ "$1" -gt 0 ] || return 0
    for inner in "$3"/*; do
        if [ -d "$inner" ] && [ ! -L "$inner" ] && [ "${inner##*/}" != node_modules ]; then
            each_folder $(($1 - 1)) "$2" "$inner"
        fi
    done
}

search_named() {
    [ -d "$1" ] || blind "$1" "it is not a folder. Correct \`folders\` with \`aromba-verify chore set\`."
    each_folder 2 visit "$1"
}

visit() {
    # Making the mark fails for a repository that an overlapping folder already led to.
    if [ -e "$1/.git" ] && mkdir "$visited/$(stat -Lc %d-%i "$1")" 2>/dev/null; then
        found=$((found + 1))
        "$on_repository" "$1"
    fi
}

# report_unreadable FOLDER: with what git wrote to /tmp/complaint.
report_unreadable() {
    alert --key "unread $(shown "$1")" \
        "Cannot read the repository $(shown "$1"). Run \`git status\` there. $(excerpt "$(cat /tmp/complaint)")"
}

# open_repository FOLDER: points `inspect` at it. Sets $own to its `.git`, and $shared to the one that has its history.
open_repository() {
    work_tree=$1
    own=$1/.git
    [ ! -f "$own" ] || own=$(pointed_at "$own" "$1")
    shared=$own
    [ ! -f "$own/commondir" ] || shared=$(pointed_at "$own/commondir" "$own")
    [ -f "$own/HEAD" ] && [ -f "$shared/config" ] || return 1
    stand_in=$(mktemp -d)
    head -c 1024 "$own/HEAD" >"$stand_in/HEAD"
    ln -s "$shared/objects" "$shared/refs" "$shared/info" "$stand_in"
    for part in "$shared/packed-refs" "$shared/shallow" "$shared/reftable" "$own/index" "$own"/sharedindex.*; do
        [ ! -e "$part" ] || ln -s "$part" "$stand_in"
    done
    settings "$harmless" | awk '/^[a-z]+\.[a-z]+ [A-Za-z0-9]+$/ {
        split($1, name, ".")
        printf "[%s]\n%s = %s\n", name[1], name[2], $2
    }' >"$stand_in/config"
    return 0
}

# pointed_at FILE BASE: the path that a `.git` or `commondir` file holds.
pointed_at() {
    pointer=$(head -c 4096 "$1")
    pointer=${pointer#gitdir: }
    case $pointer in
    /*) printf '%s' "$pointer" ;;
    *) printf '%s/%s' "$2" "$pointer" ;;
    esac
}

# settings PATTERN: "name value" from the repository's own file, read as data, each on one line.
settings() {
    git config --file "$shared/config" --no-includes --null --get-regexp "$1" | tr '\n\0' ' \n'
}

# inspect ARGUMENTS…: git, on the open repository.
inspect() {
    timeout 120 git -C "$work_tree" --git-dir="$stand_in" --work-tree=. "$@"
}
