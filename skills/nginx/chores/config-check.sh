#!/bin/sh
# /// chore
# summary = "Finds a mistake in nginx's configuration before a restart does"
# color = "green"
# schedule = "daily"
# paths_read = []
# asks = ["nginx -t"]
# ///
. "$AROMBA_SKILL/lib/common.sh"

if answer=$(ask nginx -t 2>&1); then
    lines "$answer" | grep -F '[warn]'
    echo "The configuration parses."
    exit
fi

fault=$(lines "$answer" | grep -F '[emerg]' | head -n 1)
case $fault in
"") blind "the configuration" "\`nginx -t\` failed: $(excerpt "$answer")" ;;
*"Permission denied"*) blind "the configuration" "\`nginx -t\` needs root here: $(excerpt "$fault")" ;;
esac
alert --key config "nginx would not come back after a restart: $(excerpt "${fault#*\[emerg\] }"). Mend that until \`nginx -t\` passes."
