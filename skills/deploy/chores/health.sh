#!/bin/sh
# /// chore
# summary = "After a deploy, says what systemd is unhappy about, beginning with the service that was shipped"
# color = "green"
# after = "ship"
# paths_write = []
# network = false
# asks = [
#     "systemctl is-active {unit}",
#     "systemctl show --property=NRestarts --value {unit}",
#     "systemctl list-units --failed --plain --no-legend",
#     "journalctl --no-pager -q -u {unit} -n 10",
# ]
#
# [params]
# unit = { type = "string", about = "The service that was shipped. After `ship`, it is that chore's" }
# settle = { type = "integer", default = 10, about = "Seconds for which the service must stay up" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"

# A service in a crash loop is active for a part of each turn, so its restarts are counted too.
must_ask "$P_UNIT" systemctl show --property=NRestarts --value "$P_UNIT"
restarts_before=$answer
sleep "$P_SETTLE"
state=$(ask systemctl is-active "$P_UNIT")
must_ask "$P_UNIT" systemctl show --property=NRestarts --value "$P_UNIT"
[ "$state" != active ] || [ "$answer" = "$restarts_before" ] || state="restarting again and again"

if [ "$state" = active ]; then
    lines "$P_UNIT has stayed up for $(duration "$P_SETTLE")."
else
    ask journalctl --no-pager -q -u "$P_UNIT" -n 10
    alert "$P_UNIT is $state after the deploy. \`journalctl -u $P_UNIT\` says why, and \`aromba-verify undo\` with the \
receipt of deploy/ship puts the old code back."
fi

must_ask "the failed units" systemctl list-units --failed --plain --no-legend
# Aromba's own are left out, as their receipts speak for them.
others=$(lines "$answer" | awk '$1 !~ /^aromba-/ { print $1 }' | grep -vFx -- "${P_UNIT%.service}.service" | listed)
[ -z "$others" ] || alert --key others "Beside $P_UNIT, these have failed: $others. \`systemctl status\` with a name says why."
