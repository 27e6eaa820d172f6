#!/bin/sh
# /// chore
# summary = "Says two weeks ahead when the certificate of one of your addresses will run out"
# color = "green"
# schedule = "daily"
#
# [params]
# urls = { type = "url", list = true, about = "The addresses to watch; this chore takes the https:// ones" }
# days = { type = "integer", default = 14, about = "How long before the end to speak" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/addresses.sh"
. "$AROMBA_SKILL/lib/certificate.sh"

# The dates are read whether or not the certificate is trusted; up-check judges that.
probe() {
    split_address "$1" 443
    case $host in
    *:*) host=[$host] ;;
    esac
    timeout 15 openssl s_client -connect "$host:$port"
}

judge() {
    if read_certificate "$2"; then
        judge_certificate "$1" "$P_DAYS" "Renew it, with \`certbot renew\` if certbot made it, and reload the web server."
    else
        alert --key "$1" "Cannot see the certificate of $1: no TLS handshake came about. Try \`curl -v $(quoted "$1")\`."
    fi
}

watch https
