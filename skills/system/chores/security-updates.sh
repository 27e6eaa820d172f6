#!/bin/sh
# /// chore
# summary = "Installs the security updates that are waiting, and no others"
# color = "red"
# schedule = "nightly"
# timeout = "1h"
# paths_read = []
# paths_write = []
# asks = ["apt-get -s upgrade --with-new-pkgs"]
# requests = ["/usr/bin/apt-get update", "/usr/bin/apt-get install -y --only-upgrade --no-remove {package}"]
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/updates.sh"

# apt-get succeeds even when a source is out of reach. What the other sources offer is still worth installing.
if ! answer=$(request /usr/bin/apt-get update 2>&1) || lines "$answer" | grep -q '^Err:'; then
    alert --key lists "apt could not fetch all its lists, so updates may be missed: $(excerpt "$(lines "$answer" | grep '^[EW]:' || lines "$answer")"). Run \`apt-get update\`, and mend what it names."
fi

read_updates
wanted=$security_updates
if [ -z "$wanted" ]; then
    echo "apt lists no security update."
    exit
fi

upgraded='' failed=''
for package in $wanted; do
    # An earlier package may have brought this one along.
    if ! is_among "$package" "$security_updates"; then
        upgraded="$upgraded $package"
    elif answer=$(request /usr/bin/apt-get install -y --only-upgrade --no-remove "$package" 2>&1); then
        upgraded="$upgraded $package"
        read_updates
    else
        failed=$(lines "$failed" && echo "$package")
        lines "$package: $(lines "$answer" | tail -n 5)"
    fi
done

[ -z "$upgraded" ] || echo "Upgraded $(counted "$(echo "$upgraded" | wc -w)" package):$upgraded."
if [ -n "$failed" ]; then
    alert --key left "$(counted "$(line_count "$failed")" "security update") would not install: $(lines "$failed" | listed). Run \`apt-get upgrade\` to see why."
fi
