#!/bin/sh
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/json.sh"
. "$AROMBA_SKILL/lib/api.sh"

failed_workflows "$T_REPOSITORY" || fail "Cannot see $T_REPOSITORY: $problem"
lines "${findings:-No workflow is failing on $branch.}" | cut -f 2
waiting_pulls "$T_REPOSITORY" 0 || fail "Cannot see $T_REPOSITORY: $problem"
lines "${findings:-No pull request is waiting.}" | cut -f 2
