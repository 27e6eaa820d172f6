#!/bin/sh
# /// chore
# summary = "Says when too many of the last requests were answered with a 5xx"
# color = "green"
# schedule = "hourly"
#
# [params]
# logs = { type = "path", list = true, default = ["/var/log/nginx"], about = "Access logs, or folders of them" }
# requests = { type = "integer", default = 3000, about = "How many of a log's last requests to judge" }
# percent = { type = "integer", default = 5, about = "The share of 5xx answers that is too much" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/access-log.sh"

watch_access_logs "See why with \`tail /var/log/nginx/error.log\`, and check the application behind nginx." \
    "Turn on \`access_log\` in the combined format, or name the file with the parameter \`logs\`."
