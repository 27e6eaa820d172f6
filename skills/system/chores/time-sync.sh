#!/bin/sh
# /// chore
# summary = "Says when the clock is not kept right, and how to mend that"
# color = "green"
# schedule = "daily"
# paths_read = []
# paths_write = []
# asks = ["timedatectl show"]
# ///
. "$AROMBA_SKILL/lib/common.sh"

must_ask "the clock" timedatectl show

if is_among NTPSynchronized=yes "$answer"; then
    echo "The clock is synchronized."
    exit
elif is_among NTP=yes "$answer"; then
    fix="Time sync is on, and no time server has answered. Check that UDP port 123 is open outwards."
elif is_among CanNTP=yes "$answer"; then
    fix="Run \`timedatectl set-ntp true\`."
else
    fix="Run \`apt-get install systemd-timesyncd\`."
fi
alert --key clock "The clock is not synchronized, and reads $(date -u '+%F %T') UTC. As it drifts, certificates and one-time codes fail. $fix"
