#!/bin/sh
# The linter for scripts, and the stock tools that our files must agree with.
. ci/lib.sh
apt_install shellcheck minisign git curl strace
