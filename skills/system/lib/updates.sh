# shellcheck shell=sh disable=SC2034,SC2154 # must_ask sets $answer, and chores read what is set here

# Sets $updates and $security_updates, a package a line. Packages that an update would newly bring are no updates.
read_updates() {
    must_ask "the pending updates" apt-get -s upgrade --with-new-pkgs
    updates=$(lines "$answer" | awk '$1 == "Inst" && $3 ~ /^\[/ { print $2 }')
    security_updates=$(lines "$answer" | awk '$1 == "Inst" && $3 ~ /^\[/ && /\(.*-[Ss]ecurity[:, ]/ { print $2 }')
}
