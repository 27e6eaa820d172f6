# shellcheck shell=sh
# Questions to GitHub. Each leaves its findings in $findings, one a line, or fails with the cause in $problem.

tab=$(printf '\t')

# get PATH PLACE FIELDS [QUERY…]: sets $rows. The token goes by a pipe, so that no process list shows it.
get() {
    url=https://api.github.com/repos/$1 place=$2 fields=$3
    shift 3
    for query; do set -- "$@" --data-urlencode "$query" && shift; done
    if ! reply=$(printf 'Authorization: Bearer %s\n' "$(tr -d '\r\n ' <"$AROMBA_SECRETS/token")" |
        curl -qsS --get --location --max-redirs 2 --proto =https --max-time 60 --compressed --header @- \
            --header 'Accept: application/vnd.github+json' --header 'X-GitHub-Api-Version: 2022-11-28' \
            --write-out '\n%{http_code}' "$@" "$url" 2>&1); then
        problem="GitHub did not answer: $(excerpt "$(lines "$reply" | grep -a '^curl:')")"
        return 1
    fi
    case $(lines "$reply" | tail -n 1) in
    200) rows=$(lines "$reply" | json_rows "$place" "$fields") && return || problem="GitHub's answer is not JSON." ;;
    401) problem="GitHub refuses the token. Give a new one with \`aromba-verify secret set github token\`." ;;
    404) problem="there is no such repository, or the token was not given access to it." ;;
    *) problem="GitHub answered $(lines "$reply" | tail -n 1): $(excerpt "$(lines "$reply" | json_rows '' message)")" ;;
    esac
    return 1
}

check_name() {
    problem="a repository is written OWNER/NAME."
    lines "$1" | grep -Eqx '[A-Za-z0-9_-]+/\.?[A-Za-z0-9_-][A-Za-z0-9._-]*'
}

age_of() {
    echo $(($(now) - $(date -d "$1" +%s)))
}

# failed_workflows REPOSITORY: "id<tab>sentence" for each workflow whose last verdict on the default branch is bad.
failed_workflows() {
    check_name "$1" && get "$1" '' default_branch || return
    branch=$rows
    get "$1/actions/runs" /workflow_runs 'workflow_id conclusion event updated_at html_url name' \
        "branch=$branch" status=completed exclude_pull_requests=true per_page=100 || return
    # The newest run comes first. A fork's pull request may come from a branch of the same name.
    findings=$(lines "$rows" | awk -F '\t' '$3 !~ /^pull_request/ && $2 ~ /^(success|failure|timed_out|startup_failure)$/ {
        if (!($1 in newest)) { newest[$1] = $0; order[++workflows] = $1 }
        if ($2 == "success") passed[$1] = 1; else if (!($1 in passed)) failures[$1]++
    } END { for (at = 1; at <= workflows; at++) if (order[at] in failures) print failures[order[at]] "\t" newest[order[at]] }' |
        while IFS=$tab read -r failures id _ _ ended link name; do
            lines "$id$tab$1: \"$name\" has failed $(counted "$failures" time) in a row on $branch, last $(duration "$(age_of "$ended")") ago. See $link"
        done)
}

# waiting_pulls REPOSITORY DAYS: "number<tab>sentence" for each open pull request, but drafts, that nobody touched for that long.
waiting_pulls() {
    check_name "$1" && get "$1/pulls" '' 'number draft updated_at html_url user/login title' \
        state=open sort=updated direction=asc per_page=100 || return
    findings=$(lines "$rows" | while IFS=$tab read -r number draft touched link author title; do
        age=$(age_of "$touched")
        if [ "$draft" != true ] && [ "$age" -ge $(($2 * 86400)) ]; then
            lines "$number$tab$1: #$number \"$title\" by $author has waited $(duration "$age"). Review or close it: $link"
        fi
    done)
}

# watch_repositories QUESTION ALL_CLEAR [ARGUMENT]: the body of a chore. A repository that cannot be seen fails the run,
# so that its open alerts stay open.
watch_repositories() {
    [ -n "$P_REPOSITORIES" ] || blind "any repository" "\`repositories\` is empty."
    unseen=0
    each_line "$P_REPOSITORIES" watch_repository "$1" "$2" "${3:-}"
    [ "$unseen" = 0 ]
}

watch_repository() {
    if ! "$1" "$4" "$3"; then
        unseen=1
        alert --key "blind $4" "Cannot see $4: $problem"
    elif [ -z "$findings" ]; then
        lines "$4: $2"
    else
        lines "$findings" | while IFS=$tab read -r key sentence; do alert --key "$4 $key" "$sentence"; done
    fi
}
