#!/bin/sh
# /// chore
# summary = "Says which cron jobs failed in the last hour, and when the job that you name is overdue"
# color = "green"
# schedule = "hourly"
# asks = [
#     "ps -C cron -o ppid=,args=",
#     "journalctl --system --no-pager -r -o short-unix --no-hostname --since=-24h -n 20000 SYSLOG_FACILITY=9",
# ]
#
# [params]
# job = { type = "string", default = "", about = "A piece of the command line of a job that must keep starting" }
# every = { type = "integer", default = 24, about = "How often that job starts, in hours" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/journal.sh"

# How late a job may start before it is overdue.
GRACE=600

# Prints a line for each event: its time, "start", "fail" or "print", a start's pid or a failure's cause, and the command.
events() {
    lines "$answer" | tac | awk '
        $2 !~ /^(CRON|cron)\[[0-9]+\]:$/ { next }
        { time = $1; sub(/\..*/, "", time); pid = $2; gsub(/[^0-9]/, "", pid) }
        $4 == "CMD" {
            command = $0; sub(/^[^)]*\) CMD \((\[[0-9]+\] )?/, "", command); sub(/\)$/, "", command)
            jobs[pid] = command
            print time, "start", pid, command
        }
        # The job is the grandchild, or the process that reports on it, as the level of logging has it.
        $5 == "(grandchild" {
            child = substr($6, 2)
            if (child in jobs) jobs[pid] = jobs[child]
            cause = $7 == "failed" ? "status-" ($11 + 0) : "signal-" ($10 + 0)
            print time, "fail", cause, (pid in jobs ? jobs[pid] : "")
        }
        # Only with bit 8 does the log tie this line to its job.
        /\(No MTA installed, discarding output\)$/ {
            print time, "print", "-", (pid in jobs ? jobs[pid] : "")
        }'
}

# last_hour EVENT: how often, the cause, and the command.
last_hour() {
    lines "$log" | awk -v since=$((time - 3600 - GRACE)) -v event="$1" '$1 > since && $2 == event' | cut -d ' ' -f 3- | sort | uniq -c
}

# without_arguments COMMAND: any argument or variable may be a password, so only programs, scripts and paths are shown.
without_arguments() {
    lines "$1" | awk '{
        for (at = 1; at <= NF; at++) {
            word = $at
            is_last = sub(/;$/, "", word)
            if (!has_program && word ~ /^[A-Za-z_][A-Za-z0-9_]*=[A-Za-z0-9_.,:@%+=\/-]*$/) sub(/=.*/, "=…", word)
            else if (word ~ /^(&&|\|\||\|)$/) has_program = 0
            else if (!has_program && word ~ /^[A-Za-z0-9_.~\/-]+$/) has_program = 1
            else if (word !~ /^(\/(bin|data|etc|home|mnt|opt|root|sbin|srv|usr|var)\/[A-Za-z0-9_.\/-]*|\/|[A-Za-z0-9_][A-Za-z0-9_-]*\.(js|php|pl|py|rb|sh))$/) break
            if (is_last) has_program = 0
            printf "%s%s ", word, (is_last ? ";" : "")
        }
        if (at <= NF) printf "…"
    }' | sed 's/ $//' | cut -c 1-300
}

# report_failure COUNT CAUSE COMMAND. The key is sent too. It is salted, so that no guess at a password can be checked.
report_failure() {
    reading="failed $(counted "$1" time) in the last hour, with $(echo "$2" | sed 's/^status/exit &/; s/-/ /')"
    if [ -z "$3" ]; then
        alert --key "fail $2" "A cron job that began before this log $reading. Look for it with \`journalctl -t CRON\`."
        return
    fi
    [ -s "$AROMBA_STATE/salt" ] || head -c 16 /dev/urandom >"$AROMBA_STATE/salt"
    pid=$(lines "$log" | command=$3 awk '$2 == "start" { pid = $3; sub(/^[^ ]* start [0-9]* +/, ""); sub(/[ \t]+$/, "") } $0 == ENVIRON["command"] { print pid }' | tail -n 1)
    alert --key "fail $2 $({ cat "$AROMBA_STATE/salt" && lines "$3"; } | sha256sum | cut -c 1-16)" \
        "The cron job \`$(without_arguments "$3")\` $reading. Run it by hand to see why; its whole line is in \`journalctl -t CRON SYSLOG_PID=$pid\`."
}

# Stock cron logs a job's start and not its failure. That takes bit 4 of its -L.
check_daemon() {
    daemon=$(ask ps -C cron -o ppid=,args= 2>&1) || [ -z "$daemon" ] || blind cron "$(excerpt "$daemon")"
    daemon=$(lines "$daemon" | awk '$1 == 1')
    level=$(lines "$daemon" | sed -n 's/.* -[a-zA-Z]*L *\([0-9][0-9]*\).*/\1/p' | head -n 1)
    if [ -z "$daemon" ]; then
        alert --key daemon "cron is not running, so no job starts. Run \`systemctl enable --now cron\`."
    elif [ $((${level:-1} & 5)) != 5 ]; then
        alert --key daemon "Cannot see which jobs fail: cron logs at level ${level:-1}, which leaves them out. Run \`echo \"EXTRA_OPTS='-L 13'\" >>/etc/default/cron && systemctl restart cron\`."
    else
        echo "In the last hour: $(counted "$(last_hour start | awk '{ n += $1 } END { print n + 0 }')" start), $(counted "$(line_count "$(last_hour fail)")" "failing job")."
    fi
}

# Its last start is remembered, as a busy cron's log reaches back for less than a day.
check_named_job() {
    started=$(lines "$log" | awk '$2 == "start" { time = $1; sub(/^[^ ]* start [0-9]* /, ""); if (index($0, ENVIRON["P_JOB"])) print time }' | tail -n 1)
    if [ -n "$started" ]; then
        remember "$P_JOB" "$started started"
    elif [ -z "$(recall "$P_JOB")" ]; then
        # The log reaches back to its first line, if it was cut off or this server is new.
        oldest=$(lines "$answer" | sed -n 's/^\([0-9]*\)\..*/\1/p' | tail -n 1)
        remember "$P_JOB" "${oldest:-$time} unseen"
    fi
    last=$(recall "$P_JOB")
    age=$((time - ${last% *}))
    case $last in
    *started) reading="The job \`$P_JOB\` last started $(duration "$age") ago" ;;
    *) reading="No job with \`$P_JOB\` in its command has started in $(duration "$age")" ;;
    esac
    if [ "$age" -gt $((P_EVERY * 3600 + GRACE)) ]; then
        alert --key overdue "$reading, and should every $(counted "$P_EVERY" hour). Check its line in \`crontab -l\` or /etc/cron.d."
    else
        lines "$reading."
    fi
}

must_read_journal "cron's log" journalctl --system --no-pager -r -o short-unix --no-hostname --since=-24h -n 20000 SYSLOG_FACILITY=9
time=$(now)
log=$(events)

check_daemon
last_hour fail | while read -r count cause command; do report_failure "$count" "$cause" "$command"; done
last_hour print | while read -r count _ command; do
    job=${command:+"\`$(without_arguments "$command")\`"}
    lines "The output of ${job:-a job} was thrown away $(counted "$count" time), as this server has no mail. Send it to a file, or through \`logger\`."
done
[ -z "$P_JOB" ] || check_named_job
