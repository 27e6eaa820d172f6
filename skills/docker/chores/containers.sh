#!/bin/sh
# /// chore
# summary = "Says which containers are restarting, down, unhealthy or were killed for memory"
# color = "green"
# schedule = "5m"
# paths_read = []
# asks = [
#     "docker ps --all --format '{{.Names}} {{.State}} {{.Status}}'",
#     "docker container inspect --format '{{.State.ExitCode}} {{.State.OOMKilled}} {{.State.FinishedAt}} {{.RestartCount}} {{.HostConfig.RestartPolicy.Name}}' {container}",
# ]
#
# [params]
# ignore = { type = "string", list = true, default = [], about = "Containers that may be down" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/docker.sh"

# One that Docker would restart is a service. Any other counts for a day, and only if it crashed: 130, 137 and 143 are
# what Ctrl-C and `docker stop` leave.
is_down() {
    case $state:$policy:$code in
    dead:* | exited:always:* | exited:unless-stopped:*) ;;
    exited:*:0) return 1 ;;
    exited:on-failure:*) ;;
    exited:*:130 | exited:*:137 | exited:*:143) return 1 ;;
    exited:*) ended_today ;;
    *) return 1 ;;
    esac
}

ended_today() {
    [ $(($(now) - $(date -d "$ended" +%s))) -lt 86400 ]
}

judge() {
    read -r code was_killed ended restarts policy <<END
$(lines "$answer" | head -n 1)
END
    before=$(lines "$last_counts" | awk -v name="$name" '$1 == name { print $2 }')
    counts="$counts$name $restarts
"
    see="See why with \`docker logs --tail 50 $name\`"
    if [ "$was_killed" = true ] && { [ "$state" != exited ] || is_down || ended_today; }; then
        alert --key "$name" "$name had a process killed by the kernel for lack of memory ($status). Raise its memory limit, or find what grows with \`docker stats $name\`."
    elif [ "$state" = restarting ] || [ "$restarts" -gt "${before:-$restarts}" ]; then
        alert --key "$name" "$name is restarting: $(counted "$restarts" restart) so far ($status). $see."
    elif is_down; then
        alert --key "$name" "$name is down ($status). $see, then \`docker start $name\`, or remove it."
    elif [ "${status%"(unhealthy)"}" != "$status" ]; then
        alert --key "$name" "$name fails its own health check ($status). $see."
    else
        lines "$name: $status."
    fi
}

read_containers
[ -n "$containers" ] || echo "There are no containers."
last_counts=$(recall restarts) counts=
while read -r name state status; do
    if [ -z "$name" ] || is_among "$name" "$P_IGNORE"; then continue; fi
    ask_about "$name" docker container inspect --format \
        '{{.State.ExitCode}} {{.State.OOMKilled}} {{.State.FinishedAt}} {{.RestartCount}} {{.HostConfig.RestartPolicy.Name}}' || continue
    judge
done <<END
$containers
END
remember restarts "$counts"
