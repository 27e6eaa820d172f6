#!/bin/sh
# /// chore
# summary = "Says when more work has been waiting than the cores can do, for a quarter of an hour"
# color = "green"
# schedule = "15m"
# paths_read = []
# paths_write = []
# asks = ["cat /proc/loadavg", "nproc"]
#
# [params]
# per_core = { type = "integer", default = 2, about = "The load for each core that is too much" }
# ///
. "$AROMBA_SKILL/lib/common.sh"

must_ask "the number of cores" nproc
cores=$answer
must_ask "the load" cat /proc/loadavg
load=$(lines "$answer" | cut -d ' ' -f 3)

reading="The load over 15 minutes is $load, on $(counted "$cores" core)."
if [ "${load%.*}" -ge $((cores * P_PER_CORE)) ]; then
    alert --key load "$reading See what is busy with \`top\`; a high \"wa\" there means the disk is the cause."
else
    echo "$reading"
fi
