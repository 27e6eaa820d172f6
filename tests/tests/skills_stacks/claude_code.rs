const SERVER_MD: &str = "claude-code/server-md";
const CHANGES: &str = "claude-code/changes";

#[test]
fn server_md_describes_the_machine_until_someone_edits_it() {
    let server = server!("claude-code");
    let file = "/home/ada/my app/server.md";
    server.sh_as("ada", "mkdir 'my app'");
    server.set(SERVER_MD, &["folders=/home/ada/my app"]);
    server.quiet(SERVER_MD).says("Wrote");
    assert!(!server.read(file).contains("nginx"));

    server.sh("systemctl start nginx").ok();
    server.quiet(SERVER_MD).says("Wrote");
    let page = server.read(file);
    for fact in [
        &format!("- Name: {}", server.sh("uname -n").ok().stdout),
        "Debian",
        "- Memory: ",
        "- `nginx.service`",
        "| `0.0.0.0:80` | nginx | the network |",
    ] {
        assert!(page.contains(fact), "no {fact:?} in {page}");
    }
    assert_eq!(server.sh_in("/home/ada/my app", "find . -mindepth 1 -printf '%f %u %m'").stdout, "server.md ada 600");

    for own in [format!("{page}My note.\n"), "# Mine\n".into()] {
        server.write(file, &own);
        server.quiet(SERVER_MD).says("alone: somebody wrote or edited it");
        assert_eq!(server.read(file), own);
    }
}

#[test]
fn claude_codes_commits_of_the_last_day_are_counted_from_the_log() {
    let server = server!("claude-code");
    server.blind(CHANGES);
    let commit = |file: &str, co_author: &str, hours_ago: u32| {
        server.write(&format!("/srv/my app/{file}"), file);
        let date = format!("$(date -R -d '{hours_ago} hours ago')");
        server.sh_in(
            "/srv/my app",
            &format!("git init -q; git add .; GIT_COMMITTER_DATE={date} git commit -qm 'Add {file}' -m 'Co-authored-by: {co_author}'"),
        );
    };
    let claude = "Claude <noreply@anthropic.com>";
    commit("old/file", claude, 30);
    server.quiet(CHANGES).says("made no commit in the last 24 hours, in 1 repository");

    commit("src/a", claude, 5);
    commit("docs/b", "Claude Martin <claude@example.org>", 4);
    commit("src/c", claude, 3);
    commit("README", claude, 2);
    server
        .quiet(CHANGES)
        .says("/srv/my app: Claude Code made 3 of 4 commits (75%) in the last 24 hours, in src/, the top folder.")
        .says("Add src/c")
        .never_says("docs");
}

#[test]
fn no_server_md_is_left_where_a_web_server_would_hand_it_out() {
    let server = server!("claude-code");
    let site = || aromba_tests::tree(&server.path("/var/www/html"));
    let before = site();
    server.set(SERVER_MD, &["folders=/var/www/html"]);
    server.sh("chown www-data /var/www/html").ok();
    server.once(SERVER_MD).exits(1).says("the folder belongs to www-data");
    assert_eq!(site(), before);

    server.sh("chown ada /var/www/html; systemctl start nginx").ok();
    server.quiet(SERVER_MD).says("Wrote /var/www/html/server.md");
    server.sh("curl -s 127.0.0.1/server.md").ok().says("403 Forbidden");

    server.sh("sed -i 's/^user .*/user ada;/' /etc/nginx/nginx.conf; systemctl restart nginx").ok();
    server.sh("curl -s 127.0.0.1/server.md").ok().says("# This server");
    server.once(SERVER_MD).exits(1).says("nginx runs as ada").says("Deleted the server.md of an earlier run");
    assert_eq!(site(), before);
}
