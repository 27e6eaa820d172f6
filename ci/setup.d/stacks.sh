#!/bin/sh
# What the tests of the skills for stacks need beyond the container's image.
. ci/lib.sh

# Debian's rclone, which the container has, is too old for `serve s3`.
conda_install rclone

if [ ! -x "$tools/pm2/node_modules/.bin/pm2" ]; then
    step "Installing pm2"
    npm install --prefix "$tools/pm2" --silent --no-audit --no-fund --ignore-scripts pm2@6
fi
