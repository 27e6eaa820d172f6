#!/bin/sh
# /// chore
# summary = "Fast-forwards the folder to the branch, installs and builds when needed, and restarts the service"
# color = "red"
# timeout = "45m"
# each = "{folder}"
# asks = ["systemctl is-enabled {unit}"]
# requests = ["/usr/bin/systemctl restart {unit}"]
#
# [params]
# folder = { type = "path", about = "The clone that the service runs from, below /srv or /var/www" }
# branch = { type = "string", default = "main", about = "The branch of `origin` to ship" }
# unit = { type = "string", about = "The service to restart" }
# ///
# shellcheck source-path=SCRIPTDIR/..
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/build.sh"

# The project's own programs get the language that they would have in a terminal.
unset LC_ALL
export GIT_TERMINAL_PROMPT=0 GIT_OPTIONAL_LOCKS=0

refuse() {
    fail "$1 Nothing was shipped."
}

# An unfinished run may have left a submodule behind. That is nobody's work, if the submodule's own origin has the commit.
changes() {
    [ -n "$unfinished" ] || { git status --porcelain --untracked-files=normal --ignore-submodules=none; return; }
    # shellcheck disable=SC2016 # git's shell expands them
    git status --porcelain --untracked-files=normal --ignore-submodules=all && git submodule --quiet foreach --recursive '
        work=$(git status --porcelain --untracked-files=normal --ignore-submodules=all &&
            git rev-list -n 1 HEAD --not --remotes --tags $(git rev-parse --quiet --verify "$sha1^{commit}")) || exit
        [ -z "$work" ] || printf " M %s\n" "$displaypath"'
}

check_ready() {
    [ -e .git ] || refuse "$P_FOLDER is not the top of a git clone."
    case $(ask systemctl is-enabled "$P_UNIT" 2>/dev/null) in
    '' | not-found | masked*) refuse "systemd has no service $P_UNIT that it could restart." ;;
    esac
    current=$(git branch --show-current) || refuse "git cannot read $P_FOLDER."
    [ "$current" = "$P_BRANCH" ] || refuse "$P_FOLDER is on ${current:-no branch}, not on $P_BRANCH."
    unclean=$(changes) || refuse "git cannot read $P_FOLDER."
    [ -z "$unclean" ] || refuse "$P_FOLDER has uncommitted changes: $(lines "$unclean" | cut -c 4- | listed). \
Commit and push them, discard them, or ignore them."
}

# git, with the skill's credentials. The host's key is learned at the first fetch, and must then stay the same.
git_online() {
    set -- -c gc.auto=0 -c maintenance.auto=false "$@"
    # The token is for origin's host alone, as a submodule may lie with anybody.
    host=$(git remote get-url origin | sed -nE 's|^(https?://)([^/]*@)?([^/]+).*|\1\3|p')
    if [ -f "$AROMBA_SECRETS/token" ] && [ -n "$host" ]; then
        # shellcheck disable=SC2016 # git's shell expands it
        set -- -c "credential.$host.helper="'!f() { echo username=x-access-token; echo "password=$(cat "$AROMBA_SECRETS/token")"; }; f' "$@"
    fi
    # ssh refuses a key that lacks its last line break.
    [ ! -f "$AROMBA_SECRETS/ssh-key" ] || (umask 077 && lines "$(tr -d '\r' <"$AROMBA_SECRETS/ssh-key")" >/tmp/ssh-key)
    GIT_SSH_COMMAND="ssh -i /tmp/ssh-key -o BatchMode=yes -o StrictHostKeyChecking=accept-new -o UserKnownHostsFile=$AROMBA_STATE/known_hosts" \
        git "$@"
}

cd "$AROMBA_TARGET" || exit 1
unfinished=$(recall unfinished)
check_ready
git_online fetch --quiet --no-recurse-submodules origin "+refs/heads/$P_BRANCH:refs/remotes/origin/$P_BRANCH" ||
    refuse "$P_BRANCH could not be fetched. A private repository needs \`aromba-verify secret set deploy ssh-key\`, or \`token\`."
here=$(git rev-parse HEAD)
wanted=$(git rev-parse "refs/remotes/origin/$P_BRANCH")
git merge-base --is-ancestor "$here" "$wanted" || refuse "This is not a fast-forward: $P_FOLDER has \
$(counted "$(git rev-list --count "$wanted..$here")" commit) that origin's $P_BRANCH lacks. Push or drop them."

# After a run that stopped halfway, the files are ahead of what was installed and is running.
running=${unfinished:-$here}
git merge-base --is-ancestor "$running" "$here" 2>/dev/null || running=$here
if [ -z "$unfinished" ] && [ "$here" = "$wanted" ]; then
    echo "$P_FOLDER is already at $(git log -1 --format='%h, "%s"'). Nothing to ship."
    exit 0
fi
remember unfinished "$running"
git_online merge --quiet --ff-only --no-overwrite-ignore "$wanted" || refuse "git would not fast-forward."
{ git submodule --quiet sync --recursive && git_online submodule --quiet update --init --recursive; } ||
    fail "The submodules could not be updated, so the service was not restarted. Mend it and ship again, or undo this run."

# Package caches outgrow a chore's own folders. This one has the project's disk, and git does not see it.
HOME=$(git rev-parse --absolute-git-dir)/deploy-home
trap 'chmod -R u+w "$HOME"; rm -rf "$HOME"' EXIT
mkdir -p "$HOME"
# A Python that uv fetched would be deleted with it.
export UV_PYTHON_DOWNLOADS=never
# Yarn 2 and later run the app from their cache, so that one stays.
export YARN_GLOBAL_FOLDER="${HOME%/*}/deploy-yarn"
install_since "$running"
build

request /usr/bin/systemctl restart "$P_UNIT" || fail "The new code is in place, but $P_UNIT did not start. Mend it, or undo this run."
forget begun
forget unfinished
prune_yarn_cache
echo "Shipped $(counted "$(git rev-list --count "$running..$wanted")" commit) up to $(git log -1 --format='%h, "%s"'), and restarted $P_UNIT."
