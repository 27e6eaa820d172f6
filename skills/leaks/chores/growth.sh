#!/bin/sh
# /// chore
# summary = "Names a process that has grown for hours, at a rate that uses up the memory within a day"
# color = "green"
# schedule = "hourly"
# asks = ["free -b", "ps -eo pid=,rss=,etimes=,comm= --sort=-rss"]
#
# [params]
# hours = { type = "integer", default = 6, about = "For how long it must have grown at every run" }
# warn_hours = { type = "integer", default = 24, about = "How soon the memory must run out at that rate" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/machine.sh"

# Timers are not punctual, and ps gives an age in whole seconds.
LATENESS=600
SAME_START=5

read_memory
read_largest 8
time=$(now)
earlier=$(recall processes) processes=

while read -r pid kib age name; do
    born=$((time - age))
    # Its streak: when it began, and at what size. It goes on if this is the same process, and it has grown.
    streak=$(lines "$earlier" | awk -v pid="$pid" -v born="$born" -v kib="$kib" -v same=$SAME_START '
        $1 == pid && $2 - born <= same && born - $2 <= same && kib > $3 { print $4, $5 }')
    streak=${streak:-$time $kib}
    processes="$processes$pid $born $kib $streak
"
    span=$((time - ${streak% *})) grown=$(((kib - ${streak#* }) * 1024))
    reading="$name (pid $pid) takes $(size $((kib * 1024)))"
    if [ "$span" -le 0 ] || [ "$grown" -le 0 ]; then
        lines "$reading."
        continue
    fi

    left=$((memory_available * span / grown))
    reading="$reading, and has grown by $(size $((grown * 3600 / span))) an hour for $(duration "$span")."
    if [ $((span + LATENESS)) -ge $((P_HOURS * 3600)) ] && [ "$left" -le $((P_WARN_HOURS * 3600)) ]; then
        alert --key "$pid" "$reading At that rate the $(size "$memory_available") still available is gone in $(duration "$left"). Restart it before then; \`systemctl status $pid\` names its service."
    else
        lines "$reading"
    fi
done <<END
$largest
END
remember processes "$processes"
