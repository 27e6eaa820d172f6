#!/bin/sh
# /// chore
# summary = "Says when a file system is running out of space or inodes"
# color = "green"
# schedule = "15m"
# paths_read = []
# paths_write = []
# asks = ["df -PTl", "df -PTli"]
#
# [params]
# percent = { type = "integer", default = 90, about = "How full is too full" }
# ignore = { type = "string", list = true, default = [], about = "Mount points that may be full" }
# ///
. "$AROMBA_SKILL/lib/common.sh"

# Prints the share in use, what is left and the mount point, once for each file system that can fill up.
file_systems() {
    lines "$answer" | awk '
        $6 !~ /^[0-9]+%$/ || $2 ~ /^(squashfs|erofs|iso9660|udf|devtmpfs|efivarfs|fuse\.snapfuse)$/ { next }
        { place = $0; sub(/^[^%]*% +/, "", place) }
        $2 == "overlay" && place != "/" { next }
        $1 ~ /^\/dev\// && seen[$1]++ { next }
        { print $6 + 0, $5, place }'
}

# df fails if one mount is out of its reach, and still reports the others.
read_file_systems() {
    answer=$(ask "$@" 2>&1)
    lines "$answer" | grep -q '^Filesystem' || blind "the disks" "\`$*\` failed: $(excerpt "$answer")"
}

is_too_full() {
    [ "$1" -ge "$P_PERCENT" ] && ! is_among "$2" "$P_IGNORE"
}

read_file_systems df -PTl
file_systems | while read -r used left place; do
    reading="$place is $used% full, with $(size $((left * 1024))) left."
    if is_too_full "$used" "$place"; then
        alert --key "space $place" "$reading Find what grew with \`du -xh $(quoted "$place") | sort -h | tail\`."
    else
        lines "$reading"
    fi
done

read_file_systems df -PTli
file_systems | while read -r used left place; do
    is_too_full "$used" "$place" || continue
    alert --key "inodes $place" "$place has used $used% of its inodes, and has room for $(counted "$left" "more file"). Find the crowded folder with \`du -x --inodes $(quoted "$place") | sort -n | tail\`."
done
