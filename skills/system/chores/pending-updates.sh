#!/bin/sh
# /// chore
# summary = "Says when security updates are waiting, or apt's lists are too old to tell"
# color = "green"
# schedule = "daily"
# paths_write = []
# asks = ["apt-get -s upgrade --with-new-pkgs"]
#
# [params]
# stale_days = { type = "integer", default = 14, about = "The age of apt's lists at which they say too little" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/updates.sh"

newest=$(find /var/lib/apt/lists -maxdepth 1 -name '*Release' -printf '%Ts\n' | sort -n | tail -n 1)
[ -n "$newest" ] || blind "the pending updates" "apt has no package lists. Run \`apt-get update\`."

read_updates
reading="$(counted "$(line_count "$updates")" update) waiting, $(line_count "$security_updates") for security"
if [ -n "$security_updates" ]; then
    alert --key security "$reading: $(lines "$security_updates" | listed). Run \`aromba-verify run system/security-updates --once\`."
fi

age=$(($(now) - newest))
if [ "$age" -ge $((P_STALE_DAYS * 86400)) ]; then
    blind "the newest updates" "apt's lists are $(duration "$age") old. Run \`apt-get update\`, and install unattended-upgrades to keep them fresh."
fi
echo "$reading."
