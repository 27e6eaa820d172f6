# shellcheck shell=sh disable=SC2034,SC2154 # must_ask sets $answer, and chores read what is set here

# Sets $failed_units and $restarting_units, one a line. Aromba's own are left out, as their receipts speak for them.
read_units() {
    must_ask "the services" systemctl list-units --state=failed,auto-restart --plain --no-legend
    failed_units=$(lines "$answer" | awk '$1 !~ /^aromba-/ && $3 == "failed" { print $1 }')
    restarting_units=$(lines "$answer" | awk '$1 !~ /^aromba-/ && $4 == "auto-restart" { print $1 }')
}
