#!/bin/sh
# /// chore
# summary = "Says when a container's log has grown large because nothing rotates it"
# color = "green"
# schedule = "daily"
# asks = [
#     "docker ps --all --format '{{.Names}} {{.State}} {{.Status}}'",
#     "docker container inspect --format '{{.HostConfig.LogConfig.Type}} {{.LogPath}}' {container}",
# ]
#
# [params]
# megabytes = { type = "integer", default = 500, about = "A container's log of this size is too large" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/docker.sh"

read_containers
[ -n "$containers" ] || echo "There are no containers."

# One that was never started has no log yet.
for name in $(lines "$containers" | awk '$2 != "created" { print $1 }'); do
    ask_about "$name" docker container inspect --format '{{.HostConfig.LogConfig.Type}} {{.LogPath}}' || continue
    log=${answer#json-file }
    if [ "$log" = "$answer" ]; then
        lines "$name logs to ${answer%% *}, which is not measured here."
        continue
    fi
    [ -f "$log" ] || blind "the log of $name" "this chore measures logs in /var/lib/docker, as root. Try \`du -h $(quoted "$log")\`."

    bytes=$(du -cb "$log"* | awk 'END { print $1 }')
    if [ "$bytes" -ge $((P_MEGABYTES * 1048576)) ]; then
        alert --key "$name" "The log of $name takes $(size "$bytes"). Put \`\"log-opts\": {\"max-size\": \"10m\", \"max-file\": \"3\"}\` in /etc/docker/daemon.json, restart Docker, and create the container anew."
    else
        lines "The log of $name takes $(size "$bytes")."
    fi
done
