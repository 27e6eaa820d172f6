//! Seeing and installing updates, with the real apt and an archive of the test's own.

use crate::server::Server;

#[track_caller]
pub fn with_archive(server: &Server, script: &str) {
    server.sh(&format!("{}\n{script}", include_str!("archive.sh"))).ok();
}

#[test]
fn security_updates_are_seen_and_installed_and_no_others() {
    let server = server!("system");
    server.blind("system/pending-updates").says("no package lists");
    with_archive(
        &server,
        "package stable holed 1; package stable plain 1; dpkg -i /srv/archive/stable/*.deb
        package stable plain 2; offer stable; apt-get update",
    );
    server.quiet("system/pending-updates").says("1 update waiting, 0 for security");

    with_archive(&server, "package stable-security holed 2; offer stable-security; apt-get update");
    server.alerts("system/pending-updates", 1).says("2 updates waiting, 1 for security: holed.");

    // dpkg would stop to ask about a file that both the owner and the update changed.
    server.write("/etc/holed.conf", "mine\n");
    server.quiet("system/security-updates").says("Upgraded 1 package: holed.");
    server.sh("dpkg-query -W holed plain; cat /etc/holed.conf; dpkg --audit").says("holed\t2\nplain\t1\nmine\n");

    server.sh("touch -d '20 days ago' /var/lib/apt/lists/*Release").ok();
    server.blind("system/pending-updates").says("20 days old");
}

#[test]
fn an_update_that_cannot_be_had_is_an_alert() {
    let server = server!("system");
    with_archive(
        &server,
        "package stable holed 1; dpkg -i /srv/archive/stable/*.deb
        package stable-security holed 2; offer stable-security; rm /srv/archive/stable-security/*.deb
        echo 'deb [trusted=yes] copy:/srv/archive gone/' >/etc/apt/sources.list.d/gone.list",
    );
    server
        .alerts("system/security-updates", 2)
        .says("could not fetch all its lists")
        .says("1 security update would not install: holed.");
}
