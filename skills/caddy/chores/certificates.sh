#!/bin/sh
# /// chore
# summary = "Says when Caddy should have renewed a certificate and has not"
# color = "green"
# schedule = "daily"
# paths_read = ["/var/lib/caddy/.config/caddy/autosave.json", "/var/lib/caddy/.local/share/caddy/certificates/*/*/*.crt"]
#
# [params]
# days = { type = "integer", default = 14, about = "How long before the end to speak" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/certificate.sh"

store=/var/lib/caddy/.local/share/caddy/certificates
running=/var/lib/caddy/.config/caddy/autosave.json

# Caddy keeps the certificate of a site that is gone, and rightly lets it run out.
is_served() {
    [ ! -r $running ] || grep -qiF -e "\"$1\"" -e '"on_demand"' $running
}

names=$(find $store -name '*.crt' -printf '%f\n' 2>/dev/null | sort -u)
[ -n "$names" ] || blind "Caddy's certificates" "this user finds none in $store. If they are kept elsewhere, the \`http\` skill can watch them from outside."

lines "$names" | while IFS= read -r name; do
    site=$(lines "${name%.crt}" | sed 's/^wildcard_/*/')
    if ! is_served "$site"; then
        lines "$site is no longer served."
        continue
    fi
    # After a change of issuer there are two, and Caddy serves the one that lasts longest.
    dates=$(for file in "$store"/*/*/"$name"; do
        read_certificate "$(cat "$file")" && echo "$valid_until $valid_from"
    done | sort -n | tail -n 1)
    if [ -z "$dates" ]; then
        alert --key "$site" "Cannot see the certificate of $site: $name in $store is no certificate. Delete it, and restart Caddy."
        continue
    fi
    valid_until=${dates% *} valid_from=${dates#* }
    judge_certificate "$site" "$P_DAYS" "Caddy should have renewed it. See why not with \`journalctl -u caddy -g 'obtain|renew'\`."
done
