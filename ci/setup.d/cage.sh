#!/bin/sh
# Debian's stock kernel and a small system around it, which tests/src/machine.rs boots under QEMU.
. ci/lib.sh

apt_install qemu-system-x86 cpio procps iproute2 openssl

machine=$tools/machine
begin_rig "$machine"

step "Building the virtual machine"
cd "$machine" || exit
rm -rf kernel root ./*.deb
# The plain name may lead to a backport, so take the newest of the release's own series.
package=$(apt-cache search --names-only '^linux-image-6\.1\.0-[0-9]+-cloud-amd64$' | cut -d' ' -f1 | sort -V | tail -n 1)
apt-get -qq -o APT::Sandbox::User=root download "$package"
dpkg-deb --fsys-tarfile ./*.deb | tar -xO --wildcards './boot/vmlinuz-*' >kernel
rm ./*.deb

mkdir -p root/run root/usr/bin root/usr/local/bin root/usr/sbin root/usr/lib root/usr/lib64 root/etc root/dev root/proc root/mnt root/root root/home root/srv
mkdir -m 1777 root/tmp
for folder in bin sbin lib lib64; do ln -s usr/$folder root/$folder; done
for name in sh bash perl mawk cat chmod chown chroot cp cut echo env find flock grep head id ip ln ls mkdir mkfifo mknod mktemp \
    mount mv nice ps rm seq setsid sleep sort stat stty timeout touch tr true uname unshare wc xargs yes df setpriv; do
    cp -L "$(find /usr/bin /usr/sbin -name "$name" -print -quit)" root/usr/bin/
done
# Rust's programs need libgcc too, as apt does.
ldd root/usr/bin/* /usr/bin/apt-get | grep -o '/lib[^ ]* (' | cut -d' ' -f1 | sort -u | while read -r library; do
    install -D "$library" "root/usr$library"
done
printf 'root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/nonexistent:/usr/sbin/nologin\n' >root/etc/passwd
printf 'root:x:0:\nnogroup:x:65534:\n' >root/etc/group
echo 'root:*:1::::::' >root/etc/shadow
# Tests mount their stand-ins over these.
touch root/usr/bin/apt-get root/usr/bin/systemctl
echo '127.0.0.1 localhost' >root/etc/hosts

# A cage cannot pivot away from the initial root, so the system moves to a mount of its own first.
cat >root/init <<'INIT'
#!/bin/sh
export PATH=/usr/bin
if [ "$1" != moved ]; then
    mount -n --bind / /mnt && cd /mnt && mount -n --move . / && exec chroot . /init moved
fi
chmod 755 /
mount -n -t proc proc /proc
mount -n -t devtmpfs dev /dev
ln -s /proc/self/fd /dev/fd
ip link set lo up
echo 1 >/proc/sys/fs/protected_hardlinks
echo "kernel $(uname -r)"
sh /suite/run
echo "suite exited with $?"
# This waits until the console has sent everything.
stty sane
INIT
chmod 755 root/init
(cd root && find . | cpio --quiet -o -H newc) >system.cpio
rm -rf root
finish_rig "$machine"
