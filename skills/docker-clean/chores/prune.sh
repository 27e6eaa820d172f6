#!/bin/sh
# /// chore
# summary = "Prunes dangling images and unused build cache, each once it passes its threshold"
# color = "red"
# schedule = "nightly"
# timeout = "30m"
# asks = [
#     "docker image ls --filter dangling=true --format '{{.Size}}'",
#     "docker system df --format '{{.Type}}: {{.Reclaimable}}'",
# ]
# requests = ["/usr/bin/docker image prune -f", "/usr/bin/docker builder prune -f"]
#
# [params]
# images_mb = { type = "integer", default = 1024, about = "Dangling images are pruned past this size" }
# build_cache_mb = { type = "integer", default = 1024, about = "Unused build cache is pruned past this size" }
# ///
. "$AROMBA_SKILL/lib/common.sh"
. "$AROMBA_SKILL/lib/docker.sh"

# prune KIND NAME BYTES THRESHOLD_MB
prune() {
    if [ "$3" -le $(($4 * 1048576)) ]; then
        echo "$2: $(size "$3"), left alone."
    elif answer=$(request /usr/bin/docker "$1" prune -f 2>&1); then
        # The classic builder and buildx word their last line differently.
        freed=$(lines "$answer" | sed -nE 's/^Total( reclaimed space)?:[[:space:]]*//p')
        if [ -n "$freed" ]; then
            echo "$2: pruned, freed $(size "$(lines "$freed" | sum_of_sizes)")."
        else
            echo "$2: pruned, of $(size "$3"). Docker's total is missing from its answer."
        fi
    else
        alert --key "$1" "$2: $(size "$3") could not be pruned: $(excerpt "$answer"). Try \`docker $1 prune\` yourself."
    fi
}

read_spare_space
must_ask "the dangling images" docker image ls --filter dangling=true --format '{{.Size}}'
dangling=$(lines "$answer" | sum_of_sizes)
# An image's size includes the layers that it shares with images in use.
[ "$dangling" -le "$spare_images" ] || dangling=$spare_images

prune image "Dangling images" "$dangling" "$P_IMAGES_MB"
prune builder "Build cache" "$spare_build_cache" "$P_BUILD_CACHE_MB"
