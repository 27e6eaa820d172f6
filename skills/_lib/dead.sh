# shellcheck shell=sh
# Says whether a project is dead. It builds on cleanup.sh.

# Sets $whole to the folder whose life counts for PROJECT: a part of a site or of a repository lives while that does.
find_whole() {
    case $1 in
    /srv/*/* | /var/www/*/*) whole=${1%/*} ;;
    /root/*/* | /home/*/*/*) if [ -e "${1%/*}/.git" ]; then whole=${1%/*}; else whole=$1; fi ;;
    *) whole=$1 ;;
    esac
}

# Whether something is set up to start or serve it. A path in a home is often written from `~`, so there its name counts.
is_configured() {
    case $1 in
    /root/* | /home/*) mention=$(plain_start "${1##*/}") ;;
    *) mention=$(plain_start "$1") ;;
    esac
    grep -qrsIF -- "$mention" /etc/systemd/system /etc/cron* /var/spool/cron /etc/supervisor /etc/nginx /etc/apache2 \
        /etc/caddy /etc/uwsgi /usr/local/bin /root/.pm2/dump.pm2 /home/*/.pm2/dump.pm2 /root/.config/systemd /home/*/.config/systemd ||
        find /usr/local/bin /etc/systemd/system -type l -printf '%l\n' 2>/dev/null | grep -qF -- "$mention"
}

# life_sign FOLDER: prints why the project of this dependency folder is not dead.
life_sign() {
    find_whole "${1%/*}"
    if has_any "$whole" -mtime "-$P_DAYS"; then
        echo "the project changed in the last $(counted "$P_DAYS" day)"
    elif was_used "$1"; then
        echo "it was read in the last $(counted "$P_DAYS" day)"
    elif is_in_use "$whole"; then
        echo "a process uses the project"
    elif is_configured "$whole"; then
        echo "a service, a scheduled job or a web server names the project"
    elif has_any "$whole" -maxdepth 2 -name '*compose*.y*ml'; then
        echo "a container may use the project"
    elif grep -qsaF "${1##*/}/" "${1%/*}/.git/index" "$whole/.git/index"; then
        echo "git tracks files in it"
    else
        return 1
    fi
}

# clear_dead FUNCTION NAME…: empties the folders of these names in dead projects. FUNCTION prints why one cannot be rebuilt.
clear_dead() {
    loss_in=$1
    shift
    find_what_is_in_use
    # Emptying one folder changes its project, so all are judged first.
    names=$*
    set --
    for project in /srv/* /srv/*/* /var/www/* /var/www/*/* /root/* /root/*/* /home/*/* /home/*/*/*; do
        for name in $names; do
            is_candidate "$project/$name" || continue
            if reason=$(life_sign "$project/$name" || "$loss_in" "$project/$name"); then
                keep "$project/$name" "$reason"
            else
                set -- "$@" "$project/$name"
            fi
        done
    done
    for dead; do delete_in "$dead"; done
    report_freed
}

# has_one FOLDER NAME…: whether it has a file of one of these names.
has_one() {
    holder=$1
    shift
    for file; do [ ! -f "$holder/$file" ] || return 0; done
    return 1
}
