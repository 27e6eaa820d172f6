# shellcheck shell=sh
# A package archive in /srv/archive, for the container's real apt.

# package SUITE NAME VERSION: with one configuration file, which holds the version.
package() {
    tree=$(mktemp -d)
    mkdir -p "$tree/DEBIAN" "$tree/etc" "/srv/archive/$1"
    printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: none\n' "$2" "$3" >"$tree/DEBIAN/control"
    echo "$3" >"$tree/etc/$2.conf"
    echo "/etc/$2.conf" >"$tree/DEBIAN/conffiles"
    dpkg-deb --build "$tree" "/srv/archive/$1"
}

# repack SUITE NAME: an installed package, as it came.
repack() {
    tree=$(mktemp -d)
    mkdir -p "$tree/DEBIAN" "/srv/archive/$1"
    dpkg -L "$2" | grep -vx /lib | tar -c --no-recursion --ignore-failed-read -T - 2>/dev/null | tar -xC "$tree"
    dpkg -s "$2" | sed '/^Status:/d; /^Conffiles:/d; /^ \//d' >"$tree/DEBIAN/control"
    for part in conffiles postinst postrm prerm; do cp "/var/lib/dpkg/info/$2.$part" "$tree/DEBIAN/$part"; done
    dpkg-deb -Znone --build "$tree" "/srv/archive/$1"
}

# offer SUITE: makes it a source of apt's.
offer() (
    cd "/srv/archive/$1" || exit
    for file in *.deb; do
        dpkg-deb --field "$file"
        printf 'Filename: %s\nSize: %s\nSHA256: %s\n\n' "$1/$file" "$(wc -c <"$file")" "$(sha256sum "$file" | cut -c 1-64)"
    done >Packages
    printf 'Label: Test\nSuite: %s\nDate: %s\nSHA256:\n %s %s Packages\n' \
        "$1" "$(date -Ru)" "$(sha256sum Packages | cut -c 1-64)" "$(wc -c <Packages)" >Release
    echo "deb [trusted=yes] copy:/srv/archive $1/" >"/etc/apt/sources.list.d/$1.list"
)
