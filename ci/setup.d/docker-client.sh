#!/bin/sh
# Docker's real client, which the tests point at a stand-in for the engine.
. ci/lib.sh
command -v docker >/dev/null || apt_install docker.io
