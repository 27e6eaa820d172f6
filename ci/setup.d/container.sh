#!/bin/sh
# The Debian image that tests/src/container.rs boots. It is built again when this file changes.
. ci/lib.sh

apt_install systemd-container mmdebstrap procps

image=$tools/container
begin_rig "$image"

packages="systemd systemd-sysv systemd-timesyncd dbus mawk procps iproute2 ca-certificates curl openssl
    cron logrotate openssh-server ufw nftables fail2ban python3-systemd unattended-upgrades
    nginx caddy postgresql mariadb-server git rclone nodejs npm"

step "Building the container image"
rm -rf "$image/root"
# This machine's own Debian archives, so that its mirror or cache serves the image too.
# shellcheck disable=SC2016 # apt's own variables
apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' 'Identifier: Packages' |
    grep -v backports | sort -u >"$image/sources.list"
# The hooks leave no service enabled, no package source, and the awk of a stock server.
# shellcheck disable=SC2016 # a hook gets the image's folder as its argument
mmdebstrap --quiet --mode=root --variant=apt --include="$(echo "$packages" | xargs)" \
    --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
    --customize-hook='cd "$1/etc/systemd/system" && rm -rf multi-user.target.wants timers.target.wants sysinit.target.wants' \
    --customize-hook='cd "$1" && rm -f etc/rc?.d/S* etc/resolv.conf && echo "127.0.0.1 localhost container" >etc/hosts' \
    --customize-hook='rm -f "$1"/etc/apt/sources.list.d/*; chroot "$1" update-alternatives --quiet --set awk /usr/bin/mawk' \
    "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$image/root" "$image/sources.list"
finish_rig "$image"
