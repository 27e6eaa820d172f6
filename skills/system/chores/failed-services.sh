#!/bin/sh
# /// chore
# summary = "Says when a service has failed, keeps restarting, or should run and does not"
# color = "green"
# schedule = "5m"
# paths_read = []
# paths_write = []
# asks = [
#     "systemctl list-units --state=failed,auto-restart --plain --no-legend",
#     "systemctl show --property=Id,NRestarts '*.service'",
#     "systemctl is-active {services}",
# ]
#
# [params]
# services = { type = "string", list = true, default = [], about = "Services that must be running" }
# ignore = { type = "string", list = true, default = [], about = "Units that may fail, by their whole name" }
# restarts = { type = "integer", default = 3, about = "Restarts between two checks that are too many" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/services.sh"

# unwell UNIT STATE: the first word on a unit stands.
unwell() {
    is_among "$1" "$P_IGNORE
$told" && return
    told=$(lines "$told" && lines "$1")
    alert --key "$1" "$1 $2. See why with \`journalctl -e -u $(quoted "$1")\`, then \`systemctl restart $(quoted "$1")\`."
}

# A service that runs for a while before each crash is seldom caught waiting, so systemd's counts are compared too.
check_restart_counts() {
    must_ask "the services" systemctl show --property=Id,NRestarts '*.service'
    counts=$(lines "$answer" | awk -F = '{ value[$1] = $2 } $1 == "Id" || $1 == "NRestarts" { seen++ }
        seen == 2 { if (value["NRestarts"] > 0 && value["Id"] !~ /^aromba-/) print value["Id"] "=" value["NRestarts"]; seen = 0 }')
    last_counts=$(recall counts unknown) risen=
    remember counts "$counts"
    [ "$last_counts" != unknown ] || return 0
    for entry in $counts; do
        unit=${entry%=*} count=${entry#*=}
        before=$(lines "$last_counts" | unit=$unit awk -F = '$1 == ENVIRON["unit"] { print $2 }')
        # A start by hand sets the count back.
        [ "${before:-0}" -gt "$count" ] || count=$((count - ${before:-0}))
        [ "$count" -gt 0 ] || continue
        risen=$(lines "$risen" && lines "$unit")
        if [ "$count" -ge "$P_RESTARTS" ]; then
            unwell "$unit" "keeps restarting: $(counted "$count" time) since the last check"
        elif is_among "$unit" "$(recall risen)"; then
            unwell "$unit" "keeps restarting: it had done so at two checks in a row"
        fi
    done
    remember risen "$risen"
}

in_range restarts "$P_RESTARTS" 1
set -f
told=
read_units
for unit in $failed_units; do
    unwell "$unit" "has failed"
done

# One restart is systemd doing its job.
for unit in $restarting_units; do
    if is_among "$unit" "$(recall restarting)"; then unwell "$unit" "was waiting to restart at two checks in a row"; fi
done
remember restarting "$restarting_units"
check_restart_counts

for service in $P_SERVICES; do
    capture ask systemctl is-active "$service"
    case $answer in
    active | reloading | activating | failed) lines "$service is $answer." ;;
    inactive | deactivating) unwell "${service%.service}.service" "should run, and is $answer" ;;
    *) blind "$service" "$(excerpt "${complaint:-$answer}")" ;;
    esac
done
echo "$(counted "$(line_count "$failed_units")" unit) failed, $(line_count "$restarting_units") restarting."
