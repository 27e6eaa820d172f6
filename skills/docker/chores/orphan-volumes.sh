#!/bin/sh
# /// chore
# summary = "Says when volumes that no container uses take up space. It never removes one"
# color = "green"
# schedule = "weekly"
# paths_read = []
# asks = ["docker volume ls --quiet --filter dangling=true", "docker system df --format '{{.Type}}: {{.Reclaimable}}'"]
#
# [params]
# megabytes = { type = "integer", default = 100, about = "Below this they are only listed in the receipt" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/docker.sh"

must_ask "the volumes" docker volume ls --quiet --filter dangling=true
volumes=$answer
if [ -z "$volumes" ]; then
    echo "No volume is without a container."
    exit
fi

read_spare_space
reading="No container uses $(counted "$(line_count "$volumes")" volume), of $(size "$spare_volumes") in all: $(lines "$volumes" | listed)."
if [ "$spare_volumes" -ge $((P_MEGABYTES * 1048576)) ]; then
    alert --key volumes "$reading A volume may be the only copy of its data: look inside before \`docker volume rm NAME\`."
else
    lines "$reading"
fi
