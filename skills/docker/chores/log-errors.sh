#!/bin/sh
# /// chore
# summary = "Says when a container's last 200 log lines hold more errors than before, and quotes the newest"
# color = "green"
# schedule = "15m"
# paths_read = []
# asks = ["docker ps --all --format '{{.Names}} {{.State}} {{.Status}}'", "docker logs --timestamps --tail 200 {container}"]
#
# [params]
# errors = { type = "integer", default = 5, about = "Fewer errors than this never alert" }
# ignore = { type = "string", list = true, default = [], about = "Containers whose logs are not read" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/docker.sh"

# The two streams arrive apart, and the times put them back in order. `error=nil` and /error.html are no errors.
error_lines() {
    lines "$answer" | grep -iE '(^|[^a-z0-9/_.-])([a-z.]*(error|exception)|fatal|panic|critical|emerg|traceback)([^a-z0-9/_.-]|$)' |
        grep -viE '"?error"?[:=] ?(null|<?nil>?|false|""|0)([^0-9a-z]|$)' | sort
}

judge() {
    found=$(error_lines)
    count=$(line_count "$found")
    newest=$(lines "$found" | tail -n 1)
    read -r before was_raised newest_time <<END
$(lines "$last_readings" | awk -v name="$name" '$1 == name { print $2, $3, $4 }')
END
    reading="$name has $(counted "$count" error) in its last 200 lines${before:+, against $before at the last reading}."

    # The count cannot rise once errors fill the lines, so an alert lasts while new ones keep coming.
    is_raised=false
    if [ "$count" -ge "$P_ERRORS" ] && [ "${newest%% *}" != "$newest_time" ] && { [ "$count" -gt "${before:-0}" ] || [ "$was_raised" = true ]; }; then
        is_raised=true
        alert --key "$name" "$reading The newest: $(excerpt "${newest#* }"). Read on with \`docker logs --tail 200 $name\`."
    else
        lines "$reading"
    fi
    readings="$readings$name $count $is_raised ${newest%% *}
"
}

read_containers
names=$(lines "$containers" | awk '$2 == "running" || $2 == "restarting" { print $1 }')
[ -n "$names" ] || echo "No container is running."
last_readings=$(recall readings) readings=
for name in $names; do
    is_among "$name" "$P_IGNORE" && continue
    ask_about "$name" docker logs --timestamps --tail 200 || continue
    # Docker keeps a container's two streams apart.
    answer=$(lines "$answer" && lines "$complaint")
    judge
done
remember readings "$readings"
