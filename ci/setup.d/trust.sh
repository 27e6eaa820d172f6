#!/bin/sh
# A wrong clock for one process, and a measure of its memory.
. ci/lib.sh
apt_install faketime time
