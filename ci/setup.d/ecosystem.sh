#!/bin/sh
# The linters for workflows, and the clients of others that our formats must agree with.
. ci/lib.sh
apt_install python3-venv rclone man-db
conda_install actionlint=1.7.12
node_install

python_packages="ansible-core==2.19.15 jsonschema==4.26.0 mcp==2.4.1 skills-ref==0.1.1 zizmor==1.34.0"
npm_packages="skills@1.7.4"

clients=$tools/clients
[ "$(cat "$clients/pins" 2>/dev/null)" != "$python_packages $npm_packages" ] || exit 0
step "Installing $python_packages $npm_packages"
rm -rf "$clients"
/usr/bin/python3 -m venv "$clients"
# shellcheck disable=SC2086 # a list of names
"$clients/bin/pip" install --quiet --disable-pip-version-check $python_packages
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$clients" "$npm_packages"
ln -sf "$clients/bin/zizmor" "$tools/bin/zizmor"
echo "$python_packages $npm_packages" >"$clients/pins"
