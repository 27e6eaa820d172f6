#!/bin/sh
# /// chore
# summary = "Says which workflows are failing on a repository's default branch"
# color = "green"
# schedule = "hourly"
#
# [params]
# repositories = { type = "string", list = true, about = "Each as OWNER/NAME" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/json.sh"
. "$AROMBA_SKILL/lib/api.sh"

watch_repositories failed_workflows "no workflow is failing."
