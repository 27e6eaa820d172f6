#!/bin/sh
# What the tests of the skills for stacks need beyond the container's image.
. ci/lib.sh

# Debian's rclone, which the container has, is too old for `serve s3`.
conda_install rclone

if [ ! -x "$tools/pm2/node_modules/.bin/pm2" ]; then
    node_install
    step "Installing pm2"
    npm install --prefix "$tools/pm2" --silent --no-audit --no-fund --ignore-scripts pm2@6
fi

# The container's Python has no pip, so tests copy these in.
if [ ! -d "$tools/python-servers/uvicorn" ]; then
    apt_install python3-pip
    step "Installing gunicorn, uvicorn and pip"
    /usr/bin/python3 -m pip install --quiet --disable-pip-version-check --upgrade --target "$tools/python-servers" \
        pip==24.3.1 gunicorn==23.0.0 uvicorn==0.32.1
fi
