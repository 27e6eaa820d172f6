# shellcheck shell=sh disable=SC2034,SC2154 # must_ask sets $answer, and chores read what is set here
# Memory and processes, as the server itself sees them. Needs common.sh.

# Sets memory_total, memory_available, swap_total and swap_used, in bytes.
read_memory() {
    must_ask "the memory" free -b
    read -r memory_total memory_available swap_total swap_used <<END
$(lines "$answer" | awk '$1 == "Mem:" { printf "%s %s ", $2, $7 } $1 == "Swap:" { print $2, $3 }')
END
    [ -n "$swap_used" ] || blind "the memory" "\`free -b\` answered: $(excerpt "$answer")"
}

# read_largest COUNT: sets $largest to a line for each process: its id, resident KiB, age in seconds, and name.
read_largest() {
    must_ask "the processes" ps -eo pid=,rss=,etimes=,comm= --sort=-rss
    largest=$(lines "$answer" | head -n "$1")
}
