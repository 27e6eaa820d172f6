#!/bin/sh
# /// chore
# summary = "Says when memory or swap is nearly used up, and names the largest processes"
# color = "green"
# schedule = "15m"
# paths_read = []
# paths_write = []
# asks = ["free -b", "ps -eo pid=,rss=,etimes=,comm= --sort=-rss"]
#
# [params]
# percent = { type = "integer", default = 90, about = "How much of the memory in use is too much" }
# swap_percent = { type = "integer", default = 80, about = "How much of the swap in use is too much" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/machine.sh"

# too_much KEY READING
too_much() {
    read_largest 3
    names=$(lines "$largest" | while read -r pid kib _ name; do lines "$name ($(size $((kib * 1024))), pid $pid)"; done | listed)
    alert --key "$1" "$2 The largest processes are $names. Restart the one that grew, or add memory."
}

read_memory
used=$((100 - memory_available * 100 / memory_total))
reading="Memory is $used% used, with $(size "$memory_available") of $(size "$memory_total") available."
if [ "$used" -ge "$P_PERCENT" ]; then too_much memory "$reading"; else echo "$reading"; fi

if [ "$swap_total" = 0 ]; then
    echo "There is no swap."
    exit
fi
used=$((swap_used * 100 / swap_total))
reading="Swap is $used% used, $(size "$swap_used") of $(size "$swap_total")."
if [ "$used" -ge "$P_SWAP_PERCENT" ]; then too_much swap "$reading"; else echo "$reading"; fi
