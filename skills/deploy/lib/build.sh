# shellcheck shell=sh
# Installs and builds the project in the current folder, by what its files say it is.

need() {
    command -v "$1" >/dev/null ||
        fail "This project needs $1, which is not in /usr. \`aromba-verify config\` can lend chores a toolchain's folder."
}

# step COMMAND…: only the end of a failing command's output is worth a receipt.
step() {
    need "$1"
    echo "Running $*"
    "$@" >/tmp/step 2>&1 && return
    tail -n 40 /tmp/step
    fail "\`$*\` failed, so the service was not restarted. Mend it and ship again, or undo this run."
}

# install_from KIND LOCKFILE COMMAND…: if the lockfile differs from that at $installed_at. An unfinished run may have
# wiped or changed the packages, so what it began to install is installed again, even from a lockfile that was put back.
install_from() {
    kind=$1 lockfile=$2
    shift 2
    [ -f "$lockfile" ] || return 0
    if ! is_among "$kind" "$(recall begun)"; then
        git diff --quiet "$installed_at" HEAD -- "$lockfile" && return
        need "$1"
        remember begun "$(recall begun && lines "$kind")" || fail "Cannot note the install, so it was not begun."
    fi
    step "$@"
}

node_manager() {
    if [ -f pnpm-lock.yaml ]; then echo pnpm; elif [ -f yarn.lock ]; then echo yarn; else echo npm; fi
}

# install_since COMMIT
install_since() {
    installed_at=$1
    case $(node_manager) in
    pnpm) install_from node pnpm-lock.yaml pnpm install --frozen-lockfile --config.confirmModulesPurge=false ;;
    yarn) install_from node yarn.lock yarn install --frozen-lockfile ;;
    npm) install_from node package-lock.json npm ci --no-audit --no-fund ;;
    esac
    if [ -f uv.lock ]; then
        install_from python uv.lock uv sync --frozen
    elif [ -d venv ]; then
        install_from python requirements.txt venv/bin/pip install -r requirements.txt
    else
        install_from python requirements.txt .venv/bin/pip install -r requirements.txt
    fi
    install_from php composer.lock composer install --no-dev --no-interaction
}

build() {
    if [ -f package.json ] && grep -q '"build"' package.json; then
        step node -e 'fs.writeFileSync("/tmp/build-script", require("./package.json").scripts?.build ?? "")'
    fi
    if [ -s /tmp/build-script ]; then
        step "$(node_manager)" run build
    elif grep -qs '^build *:' Makefile; then
        step make build
    elif [ -f Cargo.toml ]; then
        step cargo build --release --locked
    fi
}

# Deletes the archives that no map of Plug'n'Play names. Until the restart, the old code may still load them.
prune_yarn_cache() {
    [ -d "$YARN_GLOBAL_FOLDER/cache" ] || return 0
    find . \( -name .git -o -name node_modules \) -prune -o -type f -name '.pnp.*' -exec cat {} + >/tmp/maps || return 0
    loaded=$(grep -ao '[^/"]*\.zip' /tmp/maps | sort -u)
    for archive in "$YARN_GLOBAL_FOLDER"/cache/*.zip; do
        is_among "${archive##*/}" "$loaded" || rm -f "$archive"
    done
}
