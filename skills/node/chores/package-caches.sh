#!/bin/sh
# /// chore
# summary = "Clears npm, Yarn and pnpm caches that are unused or too large"
# color = "green"
# schedule = "weekly"
# timeout = "30m"
# paths_read = []
# paths_write = [
#     "/root/.npm/_cacache*", "/home/*/.npm/_cacache*",
#     "/root/.cache/yarn/v*", "/home/*/.cache/yarn/v*",
#     "/root/.local/share/pnpm/store/v*/files", "/home/*/.local/share/pnpm/store/v*/files",
# ]
# asks = [
#     "ps -ww -eo pid=,ppid=,etimes=,user:32=,unit:64=,comm=",
#     "find -L /proc -maxdepth 2 ( -name cwd -o -name exe ) -printf '%D:%i\\n'",
#     "find /proc -maxdepth 2 -name cmdline -exec grep -ahoP '/(srv|var/www|home|root)/[^\\x00 ]+' {} +",
#     "find /proc -maxdepth 2 -name cmdline -exec grep -ahoP '^[^\\x00]*(python|node)[^\\x00]*\\x00(.*\\x00)?([^\\x00]*/|-m)?\\K(pip|pnpm|yarn)(?=(pkg)?[-0-9.]*([cm]?js)?\\x00)' {} +",
# ]
#
# [params]
# days = { type = "integer", default = 30, about = "Days without use after which a cache is cleared" }
# max_mb = { type = "integer", default = 1024, about = "The size past which it is cleared even if it is used" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/processes.sh"
. "$AROMBA_SKILL/lib/delete.sh"
. "$AROMBA_SKILL/lib/cleanup.sh"

list_processes
find_interpreted_managers
find_what_is_in_use
for home in /root /home/*; do
    clear_caches 'npm|npx' "$home/.npm/_cacache"
    clear_caches yarn "$home"/.cache/yarn/v*
    for store in "$home"/.local/share/pnpm/store/v*/files; do
        is_candidate "$store" || continue
        if reason=$(busy_reason "$store" pnpm); then
            keep "$store" "$reason"
        # A file that some project uses has a second name there.
        elif [ "$(bytes_in "$store")" -gt $((P_MAX_MB * 1048576)) ]; then
            delete_in "$store" -type f -links 1
        else
            delete_in "$store" -type f -links 1 -mtime "+$P_DAYS" -atime "+$P_DAYS"
        fi
    done
done
report_freed
