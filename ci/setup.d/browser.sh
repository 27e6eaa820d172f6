#!/bin/sh
# Chromium for the site's tests, and the checkers of its JavaScript.
. ci/lib.sh
apt_install chromium fonts-dejavu-core
node_install
npm ci --prefix tests/browser --ignore-scripts --no-audit --no-fund --loglevel=error
