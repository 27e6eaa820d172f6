#!/bin/sh
# /// chore
# summary = "Says when ssh passwords are being guessed, and when a guess seems to have worked"
# color = "green"
# schedule = "hourly"
# paths_read = []
# paths_write = []
# asks = ["journalctl --system --no-pager -r -o short-unix --no-hostname --since=-1h -n 20000 -t sshd -t sshd-session"]
#
# [params]
# failures = { type = "integer", default = 50, about = "Wrong passwords in an hour that are too many" }
# guesses = { type = "integer", default = 10, about = "Wrong passwords from one address that make its login suspect" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/journal.sh"

in_range guesses "$P_GUESSES" 1
must_read_journal "the logins" journalctl --system --no-pager -r -o short-unix --no-hostname --since=-1h -n 20000 -t sshd -t sshd-session
log=$(lines "$answer" | cut -d ' ' -f 3-)

# The address is counted from the line's end, as the client chooses the user's name and may put "from" in it.
wrong=$(lines "$log" | awk '/^Failed (password|keyboard-interactive)/ { print $(NF - 3) }' | sort | uniq -c | sort -rn)
total=$(lines "$wrong" | awk '{ total += $1 } END { print total + 0 }')
unknown=$(lines "$log" | grep -c '^Invalid user ')
[ "$(lines "$log" | wc -l)" -lt 20000 ] || span="sshd's last 20,000 log lines"

reading="ssh saw $(counted "$total" "wrong password") and $(counted "$unknown" "unknown user") in ${span:-the last hour}."
if [ "$total" -ge "$P_FAILURES" ]; then
    sources=$(lines "$wrong" | awk '{ print $2 " (" $1 ")" }' | listed)
    alert --key guessing "$reading They came from $sources. Set \`PasswordAuthentication no\` once your key works, or run \`aromba-verify run system/fail2ban-setup --once\`."
else
    echo "$reading"
fi

lines "$log" | awk '/^Accepted (password|keyboard-interactive)/ { print $4, $(NF - 3) }' | sort -u | while read -r user address; do
    tries=$(lines "$wrong" | awk -v address="$address" '$2 == address { print $1 }')
    [ "${tries:-0}" -ge "$P_GUESSES" ] || continue
    alert --key "guessed $user $address" "$address logged in as $user with a password, in the same hour as $(counted "$tries" "wrong one"). If that was not you, run \`passwd -l $user\` and treat the server as broken into."
done
