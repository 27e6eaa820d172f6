#!/bin/sh
# Runs systemd-nspawn with these arguments until standard input closes, as it does when the test ends or is killed.
set -eu
name=aromba-test-$$

# Containers that shared a control group would take each other's services for their own.
groups=
for tree in /sys/fs/cgroup /sys/fs/cgroup/unified /sys/fs/cgroup/systemd; do
    [ -e "$tree/cgroup.procs" ] || continue
    case $tree in
    */systemd) own=$(sed -n 's/^[0-9]*:name=systemd://p' /proc/self/cgroup) ;;
    *) own=$(sed -n 's/^0:://p' /proc/self/cgroup) ;;
    esac
    mkdir "$tree$own/$name"
    groups="$groups $tree$own/$name"
done

(
    for group in $groups; do echo 0 >"$group/cgroup.procs"; done
    exec systemd-nspawn --machine="$name" "$@" </dev/null >&2
) &
nspawn=$!
echo "$nspawn"

cat >/dev/null
# Its only child is the container's first process, whose end is the end of all the others.
pkill -KILL --parent "$nspawn" || true
wait "$nspawn" || true
for group in $groups; do find "$group" -depth -type d -delete; done
rmdir "/run/systemd/nspawn/propagate/$name" 2>/dev/null || true
