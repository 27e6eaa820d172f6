#!/bin/sh
# /// chore
# summary = "Deletes what nothing has touched for days in /tmp and /var/tmp"
# color = "green"
# schedule = "nightly"
# timeout = "30m"
# paths_read = []
# paths_write = ["/tmp", "/var/tmp"]
# asks = ["find /proc -maxdepth 3 -ignore_readdir_race ( -lname '/tmp/*' -o -lname '/var/tmp/*' -o -lname '/var/log/*' -o -lname '/var/cache/apt/*' ) -printf '%l\\n'"]
#
# [params]
# days = { type = "integer", default = 10, about = "Days without use after which an entry of /tmp goes" }
# var_days = { type = "integer", default = 30, about = "The same for /var/tmp" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/delete.sh"
. "$AROMBA_SKILL/lib/sweep.sh"

# dead_entries FOLDER DAYS: an entry goes whole or not at all. It lives if anything in it was read, written or moved in
# that time, or is a socket, a pipe, a device, a mount or a running system's lock. Listing a folder is no use of it.
dead_entries() {
    find "$1" -xdev -ignore_readdir_race -printf '%y %D %U %Ts %Cs %As %P\0' 2>/dev/null |
        awk -v folder="$1" -v since=$(($(now) - $2 * 86400)) -v user="$(id -u)" '
            BEGIN { RS = "\0" }
            NR == 1 { device = $2; next }
            {
                entry = substr($0, length($1 $2 $3 $4 $5 $6) + 7)
                if (slash = index(entry, "/")) entry = substr(entry, 1, slash - 1)
                lives[entry] += $1 !~ /[fdl]/ || $2 != device || (user != 0 && $3 != user) ||
                    $4 > since || $5 > since || ($1 == "f" && $6 > since)
            }
            END {
                for (entry in lives)
                    if (!lives[entry] && entry !~ /^(systemd-private-|snap-private-tmp$|lost\+found$|\..*-unix$|\..*[.-]lock$)/)
                        printf "%s/%s%c", folder, entry, 0
            }'
}

in_range days "$P_DAYS" 0
in_range var_days "$P_VAR_DAYS" 0
read_open_files
dead_entries /tmp "$P_DAYS" | not_in_use | delete_and_tell /tmp
tmp_status=$?
dead_entries /var/tmp "$P_VAR_DAYS" | not_in_use | delete_and_tell /var/tmp && exit $tmp_status
