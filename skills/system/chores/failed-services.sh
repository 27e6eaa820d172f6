#!/bin/sh
# /// chore
# summary = "Says when a service has failed, keeps restarting, or should run and does not"
# color = "green"
# schedule = "5m"
# paths_read = []
# paths_write = []
# asks = ["systemctl list-units --state=failed,auto-restart --plain --no-legend", "systemctl is-active {services}"]
#
# [params]
# services = { type = "string", list = true, default = [], about = "Services that must be running" }
# ignore = { type = "string", list = true, default = [], about = "Units that may fail, by their whole name" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/services.sh"

# unwell UNIT STATE
unwell() {
    is_among "$1" "$P_IGNORE" && return
    alert --key "$1" "$1 $2. See why with \`journalctl -e -u $(quoted "$1")\`, then \`systemctl restart $(quoted "$1")\`."
}

set -f
read_units
for unit in $failed_units; do
    unwell "$unit" "has failed"
done

# One restart is systemd doing its job.
for unit in $restarting_units; do
    if is_among "$unit" "$(recall restarting)"; then unwell "$unit" "was waiting to restart at two checks in a row"; fi
done
remember restarting "$restarting_units"

for service in $P_SERVICES; do
    capture ask systemctl is-active "$service"
    case $answer in
    active | reloading | activating | failed) lines "$service is $answer." ;;
    inactive | deactivating) unwell "${service%.service}.service" "should run, and is $answer" ;;
    *) blind "$service" "$(excerpt "${complaint:-$answer}")" ;;
    esac
done
echo "$(counted "$(line_count "$failed_units")" unit) failed, $(line_count "$restarting_units") restarting."
