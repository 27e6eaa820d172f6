#!/bin/sh
# /// chore
# summary = "Says whether the service's token is set"
# color = "green"
# schedule = "daily"
# ///
set -eu

if [ -s "$AROMBA_SECRETS/token" ]; then
    echo "The token is set."
else
    echo "There is no token yet."
fi
