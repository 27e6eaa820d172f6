use aromba_tests::tree;

use crate::owner::ODD_NAMES;
use crate::server::Server;

const UNSAVED: &str = "git/unsaved";

fn clone_into(server: &Server, folder: &str) {
    server.sh_in(
        "/var/origin",
        "[ -d .git ] || { git init -q; echo one >file; echo build >.gitignore; git add .; git commit -qm one; git tag v1; }",
    );
    server.sh_in(folder, "git clone -q /var/origin .");
}

#[test]
fn work_that_is_nowhere_else_is_counted_once_for_each_repository() {
    let server = server!("git");
    server.blind(UNSAVED).says("any repository");

    clone_into(&server, "/srv/app");
    clone_into(&server, "/home/ada/code/site");
    server.sh_in("/srv/app", "touch build; git worktree add -q --detach /srv/hotfix");
    server.sh_in("/opt/tool", "git clone -q --depth 1 --branch v1 file:///var/origin .");
    server.sh_in("/srv/fresh", "git init -q");
    server.quiet(UNSAVED).says("0 of 5 repositories at risk");

    server.sh_in("/srv/app", "git commit -qm two --allow-empty; echo two >file; mkdir new; touch new/a new/b");
    server.sh_in("/home/ada/code/site", "git switch -qc side; git commit -qm side --allow-empty; git switch -q main");
    server.sh_in("/opt/tool", "echo two >file; git stash -q");
    server.sh_in("/srv/fresh", "git commit -qm one --allow-empty");
    server.sh("chown -R ada: /home/ada").ok();
    let before = tree(&server.path("/srv"));
    server
        .alerts(UNSAVED, 4)
        .says("/srv/app has 3 uncommitted files, 1 unpushed commit.")
        .says("/home/ada/code/site has 1 unpushed commit.")
        .says("/opt/tool has a stash.")
        .says("/srv/fresh has 1 commit and no upstream.");
    assert_eq!(tree(&server.path("/srv")), before);

    server.set(UNSAVED, &["folders=/srv", "folders=/srv/app"]);
    server.once(UNSAVED).exits(4).says("2 of 3 repositories at risk");
}

#[test]
fn odd_names_are_read_and_a_damaged_repository_is_never_called_safe() {
    let server = server!("git");
    for name in ODD_NAMES {
        clone_into(&server, &format!("/srv/{name}"));
        server.write(&format!("/srv/{name}/{name}"), "new");
    }
    clone_into(&server, "/srv/damaged");
    server.write("/srv/damaged/.git/index", "not an index");
    let alerts = server.alerts(UNSAVED, 5).says("Cannot read the repository /srv/damaged");
    for name in ODD_NAMES {
        let expected = format!("/srv/{} has 1 uncommitted file.", name.replace('\n', "?"));
        assert!(alerts.stdout.contains(&expected), "{alerts}");
    }
}

#[test]
fn no_program_that_a_repository_names_is_run() {
    let server = server!("git", "claude-code");
    clone_into(&server, "/srv/app");
    server.write("/srv/program", "#!/bin/sh\nalert --key ran the program ran 2>/dev/null || touch /srv/ran\ncat\n");
    server.sh_in(
        "/srv/app",
        "chmod +x /srv/program; echo '* filter=own diff=own' >.git/info/attributes
        for key in filter.own.clean diff.own.textconv core.fsmonitor core.pager gpg.program; do git config $key /srv/program; done
        touch -d yesterday file",
    );
    server.quiet(UNSAVED).says("0 of 1 repository at risk");
    server.quiet("claude-code/changes");
    // Plain git does run it.
    server.sh_in("/srv/app", "git status </dev/null; test -e /srv/ran");
}
