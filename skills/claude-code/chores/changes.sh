#!/bin/sh
# /// chore
# summary = "Says how many of the last day's commits are Claude Code's, and in which folders it worked"
# color = "green"
# schedule = "daily"
# paths_write = []
#
# [params]
# folders = { type = "path", list = true, default = [], about = "Where to look, two levels deep. Empty: /srv, /var/www, /opt and each home" }
# hours = { type = "integer", default = 24, about = "How far back to look" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/git.sh"

since=$(($(now) - P_HOURS * 3600)) period="the last $(counted "$P_HOURS" hour)" total=0

# recent OPTION…: the log of the period. An unborn HEAD is no error.
recent() {
    inspect -c core.quotePath=false log --max-age="$since" --no-merges --branches --ignore-missing "$@" HEAD --
}

# The address tells Claude Code from a person named Claude.
claudes() {
    recent -i --grep='^Co-Authored-By: .*<noreply@anthropic\.com>' "$@"
}

report() {
    if ! { open_repository "$1" && all=$(recent --format=%h); } 2>/tmp/complaint; then
        report_unreadable "$1"
        return
    fi
    # The main work tree speaks for the branches that it shares.
    [ "$own" = "$shared" ] || return 0
    count=$(claudes --format=%h | wc -l)
    [ "$count" != 0 ] || return 0
    total=$((total + count)) all=$(line_count "$all")
    folders=$(claudes --format= --name-only --no-renames | awk -F / 'NF { sub(/^"/, ""); print (NF > 1 ? $1 "/" : "the top folder") }' |
        sort | uniq -c | sort -k 1,1rn -k 2 | sed 's/^ *[0-9]* //' | listed)
    lines "$(shown "$1"): Claude Code made $count of $(counted "$all" commit) ($((count * 100 / all))%) in $period${folders:+, in $folders}."
    claudes --format='  %h %s' -n 10
}

each_repository report claude-code/changes
[ "$total" != 0 ] || echo "Claude Code made no commit in $period, in $(counted "$found" repository repositories)."
