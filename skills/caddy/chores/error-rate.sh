#!/bin/sh
# /// chore
# summary = "Says when Caddy answered too many of the last requests with a 5xx"
# color = "green"
# schedule = "hourly"
# paths_read = ["/var/log/caddy"]
#
# [params]
# logs = { type = "path", list = true, default = ["/var/log/caddy"], about = "Caddy's access logs, or folders of them" }
# requests = { type = "integer", default = 3000, about = "How many of a log's last requests to judge" }
# percent = { type = "integer", default = 5, about = "The share of 5xx answers that is too much" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/access-log.sh"

watch_access_logs "See why with \`journalctl -e -u caddy\`, and check the application behind Caddy." \
    "Caddy keeps none unless told to: give each site a \`log\` block with \`output file /var/log/caddy/access.log\`."
