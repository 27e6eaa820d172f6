#!/bin/sh
# /// chore
# summary = "Scores the server's set-up, and gives the line that mends each gap. It changes nothing"
# color = "green"
# schedule = "daily"
# asks = [
#     "ufw status verbose",
#     "nft --terse list ruleset",
#     "sshd -T",
#     "apt-config dump APT::Periodic",
#     "systemctl list-units --type=timer --state=active --plain --no-legend",
#     "free -b",
#     "ss -Hltnp",
# ]
#
# [params]
# ports = { type = "integer", list = true, default = [], about = "Ports that are meant to listen on every address" }
# skip = { type = "string", list = true, default = [], about = "Checks to leave out: firewall, ssh-passwords, root-login, auto-updates, swap, log-rotation, open-ports" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/machine.sh"
. "$AROMBA_SKILL/lib/checks.sh"

pass() {
    passed=$((passed + 1))
    lines "$check: $1"
}

# gap WHAT FIX
gap() {
    alert --key "$check" "$1 $2."
    return 0
}

# A check that could not be made earns no point.
unknown() {
    alert --key "$check" "Cannot see enough for the check $check: $(excerpt "$1")"
    return 0
}

sshd=$([ ! -x /usr/sbin/sshd ] || ask sshd -T 2>&1)
must_ask "the listening ports" ss -Hltnp
sockets=$answer
# The firewall's fix must leave ssh open, also where a socket unit and not sshd's own settings chose its port.
ssh_ports=$(printf '%s\n' "$sshd" "$sockets" | awk '
    $1 == "port" || $1 == "listenaddress" { sub(/.*:/, "", $2); print $2 }
    /"(sshd|dropbear)"/ && $4 !~ /^(127\.|\[::1\])/ { sub(/.*:/, "", $4); print $4 }' | sort -nu)
ssh_ports=${ssh_ports:-22}

passed=0 checks=0
for check in firewall ssh-passwords root-login auto-updates swap log-rotation open-ports; do
    is_among "$check" "$P_SKIP" && continue
    checks=$((checks + 1))
    "check_$(echo "$check" | tr - _)"
done
echo "Score: $passed of $checks."
