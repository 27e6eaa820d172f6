#!/bin/sh
# /// chore
# summary = "Deletes rotated logs that are months old, and never a live one"
# color = "yellow"
# schedule = "weekly"
# paths_read = []
# paths_write = ["/var/log"]
# asks = ["find /proc -maxdepth 3 -ignore_readdir_race ( -lname '/tmp/*' -o -lname '/var/tmp/*' -o -lname '/var/log/*' -o -lname '/var/cache/apt/*' ) -printf '%l\\n'"]
#
# [params]
# days = { type = "integer", default = 90, about = "How long a rotated log is kept" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/delete.sh"
. "$AROMBA_SKILL/lib/sweep.sh"

in_range days "$P_DAYS" 0
must_be_writable /var/log
read_open_files

# Only logrotate's own endings: app.log.3, app.log.3.gz, app.log-20270102.gz. A database's binlog.000003 is data, and
# 10.0.0.3 is a host's live log.
rotated='.*([^0-9]\.[0-9]{1,3}|-20[0-9]{6})(\.(gz|xz|zst|bz2))?'
find /var/log -xdev \( -path /var/log/journal -o -path /var/log/audit \) -prune -o \
    -type f -regextype posix-extended -regex "$rotated" ! -newermt "@$(($(now) - P_DAYS * 86400))" -print0 |
    not_in_use | delete_and_tell "Rotated logs"
