#!/bin/sh
# /// chore
# summary = "Says which repositories hold work that is nowhere else"
# color = "green"
# schedule = "daily"
# timeout = "15m"
#
# [params]
# folders = { type = "path", list = true, default = [], about = "Where to look, two levels deep. Empty: /srv, /var/www, /opt and each home" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/git.sh"

at_risk=0 unread=0

# Sets $files and $commits. A submodule is a repository of its own, and git would enter it with its own configuration.
count_work() {
    changes=$(inspect status --porcelain --untracked-files=all --ignore-submodules=dirty --no-renames) || return
    files=$(line_count "$changes")
    # A linked work tree shares its branches with the main one, which counts them.
    if [ "$own" = "$shared" ]; then set -- --branches; else set --; fi
    [ -z "$(inspect rev-parse -q --verify HEAD)" ] || set -- "$@" HEAD
    # The oldest commits of a shallow clone came from elsewhere, even if no remote branch leads to them.
    commits=$({ [ ! -f "$shared/shallow" ] || sed -n 's/^[0-9a-f]\{40,64\}$/^&/p' "$shared/shallow"; } |
        inspect rev-list --count --stdin "$@" --not --remotes --)
}

# add_risk WHAT CURE
add_risk() {
    risks="${risks:+$risks, }$1"
    cures="${cures:+$cures, }$2"
}

judge() {
    name=$(shown "$1") risks='' cures=''
    if ! { open_repository "$1" && count_work; } 2>/tmp/complaint; then
        unread=$((unread + 1))
        report_unreadable "$1"
        return
    fi
    [ "$files" = 0 ] || add_risk "$(counted "$files" "uncommitted file")" "commit or ignore the files"
    if [ -z "$(settings '^remote\..*\.url$')" ]; then
        [ "$commits" = 0 ] || add_risk "$(counted "$commits" commit) and no upstream" "add a remote and push"
    elif [ "$commits" != 0 ]; then
        add_risk "$(counted "$commits" "unpushed commit")" "push each branch"
    fi
    if [ "$own" = "$shared" ] && [ -n "$(inspect rev-parse -q --verify refs/stash)" ]; then
        add_risk "a stash" "apply or drop the stash"
    fi
    if [ -n "$risks" ]; then
        at_risk=$((at_risk + 1))
        alert --key "$name" "$name has $risks. A lost disk would take this work with it: $cures."
    fi
}

each_repository judge git/unsaved
echo "$at_risk of $(counted "$found" repository repositories) at risk."
[ "$unread" = 0 ] || echo "$unread could not be read."
