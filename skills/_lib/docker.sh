# shellcheck shell=sh disable=SC2034,SC2154 # must_ask sets $answer, and chores read what is set here
# Docker's answers. Needs common.sh.

# Sets $containers to a line for each: its name, state and status.
read_containers() {
    must_ask "the containers" docker ps --all --format '{{.Names}} {{.State}} {{.Status}}'
    containers=$answer
}

# ask_about CONTAINER WORDS…: captures the answer, or fails. A container that was removed meanwhile is no news.
ask_about() {
    about=$1
    shift
    capture ask "$@" "$about" && return
    case $complaint in
    *"No such container"*) ;;
    *) alert --key "blind $about" "Cannot see the container $about: $(excerpt "$complaint")" ;;
    esac
    return 1
}

# Adds up sizes as Docker writes them, such as "1.2GB (40%)", in powers of 1000.
sum_of_sizes() {
    awk 'match($1, /^[0-9.]+/) { sum += substr($1, 1, RLENGTH) * 1000 ^ index("kMGTP", substr($1, RLENGTH + 1, 1)) }
        END { printf "%.0f\n", sum }'
}

# Sets $spare_images, $spare_volumes and $spare_build_cache: the bytes that Docker counts as not in use.
read_spare_space() {
    must_ask "Docker's use of the disk" docker system df --format '{{.Type}}: {{.Reclaimable}}'
    spare_images=$(lines "$answer" | sed -n 's/^Images: //p' | sum_of_sizes)
    spare_volumes=$(lines "$answer" | sed -n 's/^Local Volumes: //p' | sum_of_sizes)
    spare_build_cache=$(lines "$answer" | sed -n 's/^Build Cache: //p' | sum_of_sizes)
}
