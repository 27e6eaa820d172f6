#!/bin/sh
# /// chore
# summary = "Says which pull requests nobody has touched for days"
# color = "green"
# schedule = "daily"
#
# [params]
# repositories = { type = "string", list = true, about = "Each as OWNER/NAME" }
# days = { type = "integer", default = 3, about = "Days for which a pull request may lie untouched" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/json.sh"
. "$AROMBA_SKILL/lib/api.sh"

watch_repositories waiting_pulls "no pull request has waited $(counted "$P_DAYS" day)." "$P_DAYS"
