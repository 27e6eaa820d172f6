#!/bin/sh
# `ask`, `request` and `alert` inside a cage. Nothing here is trusted: the Warden judges what arrives.
verb=${0##*/}
replies=/run/aromba/replies

case $verb:$#:${1-} in
*:0: | alert:[12]:--key)
    echo "usage: ask WORDS... | request /usr/bin/BINARY ARGS... | alert [--key KEY] TEXT" >&2
    exit 2
    ;;
esac

# Each record is one write of less than PIPE_BUF, so those of concurrent calls cannot mix.
send() {
    printf '%s<%s\0' $$ "$verb"
    for word; do
        printf '%s+%.4000s\0' $$ "$word"
    done
    printf '%s>\0' $$
} >>/run/aromba/warden

if [ "$verb" = alert ]; then
    send "$@"
elif [ -d $replies ]; then
    [ -p $replies/$$ ] || /usr/bin/mkfifo $replies/$$ || exit 126
    exec 3<>$replies/$$
    send "$@"
    # The reply is one command that prints both streams and exits.
    # shellcheck source=/dev/null
    . /dev/fd/3
else
    send "$@"
    printf '%s: this chore did not declare the %s: %s\n' "$verb" "$verb" "$*" >&2
    exit 126
fi
