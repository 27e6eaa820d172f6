# shellcheck shell=sh
# Sourced by the scripts in ci/, from the project's top folder.

# Programs and rigs that are not Debian packages. They are kept between runs.
tools=${AROMBA_TEST_TOOLS:-/var/cache/aromba-test-tools}
AROMBA_TEST_TOOLS=$tools
PATH=$tools/bin:$PATH:/usr/sbin:/sbin
export AROMBA_TEST_TOOLS PATH

step() {
    printf '\n==> %s\n' "$*" >&2
}

# Installs the Debian packages that are missing.
apt_install() {
    missing=
    for package; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    step "Installing$missing"
    mkdir -p "$tools/dpkg"
    if [ -z "$(find "$tools/dpkg/lists" -mmin -60 2>/dev/null)" ]; then
        apt-get -qq update && touch "$tools/dpkg/lists"
    fi
    # shellcheck disable=SC2086 # a list of names
    DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Options::=--force-unsafe-io \
        install -y --no-install-recommends $missing >"$tools/dpkg/log"
}

# Installs conda-forge packages, each in a folder of its own, and links the program of that name into $tools/bin.
conda_install() {
    mkdir -p "$tools/bin"
    for package; do
        name=${package%%[=<>]*}
        [ ! -e "$tools/conda/$name/.done" ] || continue
        step "Installing $package"
        rm -rf "$tools/conda/$name"
        micromamba create -q -y -p "$tools/conda/$name" -c conda-forge "$package"
        [ ! -x "$tools/conda/$name/bin/$name" ] || ln -sf "$tools/conda/$name/bin/$name" "$tools/bin/$name"
        touch "$tools/conda/$name/.done"
    done
}

# Puts node and npm on the path. Debian 12's Node is too old for the checkers of the site.
node_install() {
    conda_install nodejs=22.22.3
    ln -sf "$tools/conda/nodejs/bin/node" "$tools/conda/nodejs/bin/npm" "$tools/bin"
}

# Makes and locks a rig's folder. Ends the script if the rig was built by this very text of it.
begin_rig() {
    mkdir -p "$1"
    exec 9>"$1/lock"
    flock 9
    recipe=$(sha256sum <"$0")
    [ "$(cat "$1/recipe" 2>/dev/null)" != "$recipe" ] || exit 0
    rm -f "$1/recipe"
}

finish_rig() {
    echo "$recipe" >"$1/recipe"
}

fail() {
    echo "error: $*" >&2
    exit 1
}

# Runs a command that has no business with the release key, such as a build with its build scripts.
without_key() {
    env -u AROMBA_RELEASE_KEY -u AROMBA_KEY_PASSWORD "$@"
}

# The fingerprint of the catalog that keys/ describes.
fingerprint() {
    sha256sum <keys/root/1.json | cut -d' ' -f1
}
