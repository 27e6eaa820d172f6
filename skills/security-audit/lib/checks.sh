# shellcheck shell=sh disable=SC2154 # the chore sets $sshd, $sockets and $ssh_ports
# The checks. Each ends in one call of the chore's `pass`, `gap` or `unknown`.

sshd_setting() {
    lines "$sshd" | awk -v name="$1" '$1 == name { print $2 }'
}

# sshd takes the first value that it reads, so the file's name sorts before those of cloud images.
sshd_fix() {
    lines "Once your key works in a second terminal: \`printf '$1' >>/etc/ssh/sshd_config.d/00-hardening.conf && sshd -t && systemctl reload ssh\`"
}

takes_passwords() {
    [ "$(sshd_setting passwordauthentication)" = yes ] ||
        [ "$(sshd_setting kbdinteractiveauthentication) $(sshd_setting usepam)" = "yes yes" ] || return
    # A password alone is enough unless every allowed sequence of methods has a key in it.
    lines "$sshd" | sed -n 's/^authenticationmethods //p' | tr ' ' '\n' | grep -qv publickey
}

# Whether a chain that sees incoming packets, or one that it always leads to, drops whatever no rule has accepted.
drops_by_default() {
    awk '
        $1 == "table" { table = $2 " " $3 }
        $1 == "chain" { chain = table " " $2 }
        / hook input / && table !~ /^ip6/ { incoming[chain] }
        { sub(/counter packets [0-9]+ bytes [0-9]+ /, "") }
        /policy drop;/ || $1 == "drop" || $1 == "reject" { drops[chain] }
        $1 == "jump" || $1 == "goto" { leads[chain, table " " $2] }
        END {
            for (first in incoming) for (last in drops) if (first == last || (first, last) in leads) exit 0
            exit 1
        }'
}

check_firewall() {
    if [ -x /usr/sbin/ufw ]; then
        ufw=$(ask ufw status verbose 2>&1) || { unknown "$ufw" && return; }
        if lines "$ufw" | grep -Eq '^Default: (deny|reject) \(incoming\)'; then pass "ufw is on." && return; fi
    fi
    if [ -x /usr/sbin/nft ]; then
        rules=$(ask nft --terse list ruleset 2>&1) || { unknown "$rules" && return; }
        if lines "$rules" | drops_by_default; then pass "nftables drops what it does not know." && return; fi
    fi
    allowed=$(for port in $ssh_ports 80 443; do printf 'ufw allow %s/tcp && ' "$port"; done)
    gap "No firewall drops unknown traffic." "Run \`apt-get install ufw && ${allowed}ufw default deny incoming && ufw enable\`"
}

# Succeeds if sshd's settings are at hand; else it has given the verdict.
have_sshd() {
    if [ ! -x /usr/sbin/sshd ]; then
        pass "No OpenSSH server is installed."
    elif [ -z "$(sshd_setting passwordauthentication)" ]; then
        unknown "$sshd. It takes root, and an sshd that has started: see \`systemctl status ssh\`."
    else
        return 0
    fi
    return 1
}

check_ssh_passwords() {
    have_sshd || return
    if takes_passwords; then
        gap "ssh takes passwords, which can be guessed." "$(sshd_fix 'PasswordAuthentication no\nKbdInteractiveAuthentication no\n')"
    else
        pass "ssh takes no passwords."
    fi
}

check_root_login() {
    have_sshd || return
    if takes_passwords && [ "$(sshd_setting permitrootlogin)" = yes ]; then
        gap "root can log in over ssh with a password." "$(sshd_fix 'PermitRootLogin prohibit-password\n')"
    else
        pass "root cannot log in with a password."
    fi
}

check_auto_updates() {
    periodic=$(ask apt-config dump APT::Periodic 2>&1) || { unknown "$periodic" && return; }
    timers=$(ask systemctl list-units --type=timer --state=active --plain --no-legend 2>&1) || { unknown "$timers" && return; }
    if [ -x /usr/bin/unattended-upgrade ] && lines "$timers" | grep -q '^apt-daily-upgrade\.timer ' &&
        [ "$(lines "$periodic" | grep -Ec '::(Update-Package-Lists|Unattended-Upgrade) "[1-9a]')" = 2 ] &&
        ! is_among 'APT::Periodic::Enable "0";' "$periodic"; then
        pass "Security updates install themselves."
    else
        gap "Security updates do not install themselves." "Run \`apt-get install unattended-upgrades && dpkg-reconfigure unattended-upgrades && systemctl enable --now apt-daily.timer apt-daily-upgrade.timer\`"
    fi
}

check_swap() {
    read_memory
    if [ "$swap_total" -gt 0 ]; then
        pass "There is $(size "$swap_total") of swap."
    else
        gap "There is no swap, so the kernel kills a process as soon as the $(size "$memory_total") of memory is full." "Run \`fallocate -l 1G /swapfile && chmod 600 /swapfile && mkswap /swapfile && swapon /swapfile && echo '/swapfile none swap sw 0 0' >>/etc/fstab\`"
    fi
}

check_log_rotation() {
    timers=$(ask systemctl list-units --type=timer --state=active --plain --no-legend 2>&1) || { unknown "$timers" && return; }
    if lines "$timers" | grep -q '^logrotate\.timer '; then
        pass "logrotate runs daily."
    else
        gap "Nothing rotates the logs." "Run \`apt-get install logrotate && systemctl enable --now logrotate.timer\`"
    fi
}

check_open_ports() {
    expected=$(printf '%s\n' "$ssh_ports" 80 443 "$P_PORTS")
    ports=$(lines "$sockets" | awk '$4 ~ /^(0\.0\.0\.0|\*|\[::\]):/ { sub(/.*:/, "", $4); print $4 }' | sort -nu | grep -Fvx "$expected")
    if [ -z "$ports" ]; then
        pass "Only ssh, the web and the ports you named listen on every address."
    else
        # `chore set` replaces the list.
        accepted=$({ lines "$P_PORTS" && lines "$ports" | head -n 1; } | sed 's/^/ports=/' | paste -sd ' ')
        gap "Listening on every address, besides ssh and the web: $(counted "$(line_count "$ports")" port), $(lines "$ports" | listed)." "Find each with \`ss -ltnp\` and bind it to 127.0.0.1, or accept it with \`aromba-verify chore set security-audit/checklist $accepted\`"
    fi
}
