# shellcheck shell=sh disable=SC2154 # must_ask sets $complaint
# Reads the journal. Needs common.sh.

# must_read_journal WHAT WORDS…: as must_ask. journalctl succeeds where no journal is kept, and that is no clean bill.
must_read_journal() {
    must_ask "$@"
    if is_among "No journal files were found." "$complaint"; then
        blind "$1" "this server keeps no journal. Check \`systemctl status systemd-journald\`."
    fi
}
