#!/bin/sh
# /// chore
# summary = "Deletes the package files that apt downloaded, which it can fetch again"
# color = "green"
# schedule = "weekly"
# paths_read = []
# paths_write = ["/var/cache/apt/archives"]
# asks = ["find /proc -maxdepth 3 -ignore_readdir_race ( -lname '/tmp/*' -o -lname '/var/tmp/*' -o -lname '/var/log/*' -o -lname '/var/cache/apt/*' ) -printf '%l\\n'"]
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/delete.sh"
. "$AROMBA_SKILL/lib/sweep.sh"

archives=/var/cache/apt/archives
must_be_writable $archives
read_open_files
if is_among $archives/lock "$OPEN_FILES"; then
    echo "apt is at work, so its cache was left alone."
    exit
fi
find $archives -maxdepth 1 -type f -name '*.deb' -print0 | not_in_use | delete_and_tell "apt's cache"
