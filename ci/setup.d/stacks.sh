#!/bin/sh
# The real things that the skills for stacks are tested against.
. ci/lib.sh
apt_install postgresql mariadb-server-core mariadb-client-core procps iproute2 npm gunicorn
# Debian's rclone is the client that a server would have. It is too old for `serve s3`, which this one has.
conda_install rclone
