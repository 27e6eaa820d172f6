#!/bin/sh
# /// chore
# summary = "Says when an update takes effect only after a reboot"
# color = "green"
# schedule = "daily"
# paths_read = []
# paths_write = []
# asks = ["find /run -maxdepth 1 -name reboot-required -printf %Ts"]
# ///
. "$AROMBA_SKILL/lib/common.sh"

# Stock Debian leaves no flag, so the kernels are compared too: those of the running flavour, such as -cloud-amd64.
running=$(uname -r)
flavour=$(echo "$running" | sed -E 's/^[^-]*(-[0-9]+)*//')
newest=$(
    {
        echo "$running"
        find /lib/modules -mindepth 2 -maxdepth 2 -name kernel 2>/dev/null | cut -d / -f 4 | grep -Ex "[^-]*(-[0-9]+)*$flavour"
    } | sort -V | tail -n 1
)

must_ask "whether a reboot is due" find /run -maxdepth 1 -name reboot-required -printf %Ts
if [ "$newest" != "$running" ]; then
    alert --key reboot "Kernel $newest is installed, and $running still runs. Run \`reboot\` at a quiet moment."
elif [ -n "$answer" ]; then
    alert --key reboot "An update asked for a reboot $(duration $(($(now) - answer))) ago; /run/reboot-required.pkgs says which. Run \`reboot\` at a quiet moment."
else
    echo "No reboot is due."
fi
