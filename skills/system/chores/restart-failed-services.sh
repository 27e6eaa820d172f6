#!/bin/sh
# /// chore
# summary = "Restarts the services that have failed, each at most a few times a day"
# color = "red"
# schedule = "hourly"
# timeout = "15m"
# paths_read = []
# paths_write = []
# asks = [
#     "systemctl list-units --state=failed,auto-restart --plain --no-legend",
#     "systemctl show --property=Type --value {service}",
#     "systemctl show --property=TriggeredBy --value {service}",
#     "systemctl is-active {service}",
# ]
# requests = ["/usr/bin/systemctl restart {service}"]
#
# [params]
# ignore = { type = "string", list = true, default = [], about = "Units to leave alone, by their whole name" }
# restarts = { type = "integer", default = 3, about = "How often a service is restarted in a day before it is left down" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/services.sh"

restart() {
    today=$(recall "$1" | awk -v since=$(($(now) - 86400)) '$1 > since')
    if [ "$(line_count "$today")" -ge "$P_RESTARTS" ]; then
        alert --key "$1" "$1 has failed again after $(counted "$P_RESTARTS" restart) in a day, and was left down. See why with \`journalctl -e -u $1\`."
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

# Running a backup or a migration a second time is the owner's decision, so in doubt a unit is a job.
is_job() {
    type=$(ask systemctl show --property=Type --value "$1" 2>/dev/null) &&
        triggers=$(ask systemctl show --property=TriggeredBy --value "$1" 2>/dev/null) || return 0
    [ "$type" = oneshot ] || lines "$triggers" | grep -Eq '\.timer( |$)'
}

in_range restarts "$P_RESTARTS" 1
set -f
read_units
[ -n "$failed_units" ] || echo "No service has failed."
for unit in $failed_units; do
    if is_among "$unit" "$P_IGNORE"; then
        lines "Left $unit alone, as it is ignored."
    elif is_job "$unit"; then
        lines "Left $unit alone, as it is no long-running service."
    else
        restart "$unit"
    fi
done
