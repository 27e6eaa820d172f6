#!/bin/sh
# /// chore
# summary = "Restarts the services that have failed, each at most three times a day"
# color = "red"
# schedule = "hourly"
# timeout = "15m"
# paths_read = []
# paths_write = []
# asks = [
#     "systemctl list-units --state=failed,auto-restart --plain --no-legend",
#     "systemctl show --property=Type --value {service}",
#     "systemctl is-active {service}",
# ]
# requests = ["/usr/bin/systemctl restart {service}"]
#
# [params]
# ignore = { type = "string", list = true, default = [], about = "Units to leave alone, by their whole name" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/services.sh"

restart() {
    today=$(recall "$1" | awk -v since=$(($(now) - 86400)) '$1 > since')
    if [ "$(line_count "$today")" -ge 3 ]; then
        alert --key "$1" "$1 has failed again after 3 restarts in a day, and was left down. See why with \`journalctl -e -u $1\`."
        return
    fi
    remember "$1" "$(lines "$today" && now)"

    # A service that dies at once has still "started".
    if answer=$(request /usr/bin/systemctl restart "$1" 2>&1) && sleep 2 && answer=$(ask systemctl is-active "$1" 2>&1); then
        echo "Restarted $1."
    else
        alert --key "$1" "$1 did not come back after a restart: $(excerpt "$answer"). See why with \`journalctl -e -u $1\`."
    fi
}

set -f
read_units
[ -n "$failed_units" ] || echo "No service has failed."
for unit in $failed_units; do
    if is_among "$unit" "$P_IGNORE"; then
        lines "Left $unit alone, as it is ignored."
    elif ! type=$(ask systemctl show --property=Type --value "$unit" 2>/dev/null) || [ "$type" = oneshot ]; then
        # Running a backup or a migration a second time is the owner's decision.
        lines "Left $unit alone, as it is no long-running service."
    else
        restart "$unit"
    fi
done
