#!/bin/sh
# Another date for one command, access lists, and a file system with reflinks.
. ci/lib.sh

apt_install faketime acl xfsprogs
