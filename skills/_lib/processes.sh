# shellcheck shell=sh
# The host's processes, without their arguments.

# Fills /tmp/processes with "pid parent seconds user unit name". Only the name may hold spaces.
list_processes() {
    must_ask "the processes" ps -ww -eo pid=,ppid=,etimes=,user:32=,unit:64=,comm=
    lines "${answer:-}" >/tmp/processes
}
