# shellcheck shell=sh
# Installs and builds the project in the current folder, by what its files say it is.

# step COMMAND…: only the end of a failing command's output is worth a receipt.
step() {
    command -v "$1" >/dev/null ||
        fail "This project needs $1, which is not in /usr. \`aromba-verify config\` can lend chores a toolchain's folder."
    echo "Running $*"
    "$@" >/tmp/step 2>&1 && return
    tail -n 40 /tmp/step
    fail "\`$*\` failed, so the service was not restarted. Mend it and ship again, or undo this run."
}

# moved LOCKFILE COMMIT: whether it exists, and differs from what was there at that commit.
moved() {
    [ -f "$1" ] && ! git diff --quiet "$2" HEAD -- "$1"
}

node_manager() {
    if [ -f pnpm-lock.yaml ]; then echo pnpm; elif [ -f yarn.lock ]; then echo yarn; else echo npm; fi
}

# install_since COMMIT
install_since() {
    case $(node_manager) in
    pnpm) ! moved pnpm-lock.yaml "$1" || step pnpm install --frozen-lockfile --config.confirmModulesPurge=false ;;
    yarn) ! moved yarn.lock "$1" || step yarn install --frozen-lockfile ;;
    npm) ! moved package-lock.json "$1" || step npm ci --no-audit --no-fund ;;
    esac
    if [ -f uv.lock ]; then
        ! moved uv.lock "$1" || step uv sync --frozen
    elif moved requirements.txt "$1"; then
        if [ -d venv ]; then step venv/bin/pip install -r requirements.txt; else step .venv/bin/pip install -r requirements.txt; fi
    fi
    ! moved composer.lock "$1" || step composer install --no-dev --no-interaction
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
