#!/bin/sh
# /// chore
# summary = "Installs and starts fail2ban, which shuts out addresses that guess ssh passwords"
# color = "red"
# timeout = "15m"
# paths_read = []
# paths_write = []
# asks = ["fail2ban-client status sshd"]
# requests = [
#     "/usr/bin/apt-get update",
#     "/usr/bin/apt-get install -y --no-remove fail2ban python3-systemd",
#     "/usr/bin/systemctl enable --now fail2ban",
# ]
# ///
. "$AROMBA_SKILL/lib/common.sh"

must_request() {
    answer=$(request "$@" 2>&1) && return
    alert --key fail2ban "fail2ban is not set up, as \`$*\` failed: $(excerpt "$(lines "$answer" | tail -n 3)"). Mend that, and run this chore again."
    exit 1
}

if [ ! -x /usr/bin/fail2ban-client ]; then
    must_request /usr/bin/apt-get update
    must_request /usr/bin/apt-get install -y --no-remove fail2ban python3-systemd
    echo "Installed fail2ban."
fi
must_request /usr/bin/systemctl enable --now fail2ban

# systemd calls it started before it has read its configuration.
for pause in 0 1 1 2 2 4; do
    sleep $pause
    answer=$(ask fail2ban-client status sshd 2>&1) || continue
    banned=$(lines "$answer" | awk '/Currently banned/ { print $NF }')
    echo "fail2ban guards ssh, and has shut out $(counted "$banned" address addresses)."
    exit
done

# Debian 12's package looks for an auth.log that Debian 12 no longer writes, and no chore may write to /etc.
alert --key fail2ban "fail2ban is installed, and does not guard ssh. Point it at the journal: \`printf '[sshd]\\nenabled = true\\nbackend = systemd\\n' >/etc/fail2ban/jail.d/sshd.local && systemctl restart fail2ban\`. If that is not it, see \`journalctl -e -u fail2ban\`."
