#!/bin/sh
# /// chore
# summary = "Finds a mistake in the Caddyfile before a restart does"
# color = "green"
# schedule = "daily"
# paths_read = ["/etc/caddy"]
#
# [params]
# file = { type = "path", default = "/etc/caddy/Caddyfile", about = "The Caddyfile that Caddy starts with" }
# ///
. "$AROMBA_SKILL/lib/common.sh"

[ -r "$P_FILE" ] || blind "the configuration" "$P_FILE is missing, or this user may not read it. Name it with the parameter \`file\`."

# `caddy validate` would open the logs and make keys, as root. Adapting only reads, so it runs in the cage.
if answer=$(caddy adapt --adapter caddyfile --config "$P_FILE" 2>&1 >/dev/null); then
    echo "The configuration parses."
    exit
fi

fault=$(excerpt "$(lines "$answer" | tail -n 1)")
case $fault in
*"import not found: /etc/caddy/"*) ;;
*"import not found: /"*) blind "all of the configuration" "it imports from outside /etc/caddy. Move that file there. $fault" ;;
esac
if grep -rqsE '^[^#]*\{\$[^:}]+\}' /etc/caddy; then
    blind "whether the configuration parses" "it fails without the service's environment. Give each {\$VARIABLE} a default. $fault"
fi
alert --key config "Caddy would not come back after a restart: $fault. Mend that until \`caddy adapt --config $(quoted "$P_FILE")\` passes."
