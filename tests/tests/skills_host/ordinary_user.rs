//! A user other than root gets what can be seen from there, and is told what cannot.

use aromba_tests::run;

#[test]
fn an_ordinary_user_is_told_what_only_root_can_see() {
    let server = server!();
    // The kernel lets a user mount a /proc only while one is in full view, and the container's own is partly covered.
    server.sh("useradd -m ann; mkdir /run/proc; mount -t proc proc /run/proc; install -m 644 pin /home/ann/pin").ok();
    let ann = |args: &[&str]| run(server.command("runuser").args(["-u", "ann", "--", "aromba-verify"]).args(args));
    let once = |chore| ann(&["run", chore, "--once", "--approve", "--json"]);
    ann(&["init", "/world/catalog", "--trust", &server.world.fingerprint(), "--pin-file", "/home/ann/pin"]).ok();
    ann(&["install", "nginx", "cron", "security-audit", "--yes"]).ok();

    server.set_memory(600, 900);
    once("system/memory-pressure").ok().says("Memory is 40% used");
    once("system/failed-services").ok().says("0 units failed");
    server.sh("install -m 640 /dev/null /var/log/nginx/access.log").ok();
    for chore in [
        "system/failed-logins",
        "system/apt-cache-cleanup",
        "system/journal-cleanup",
        "system/old-log-cleanup",
        "nginx/config-check",
        "nginx/error-rate",
        "cron/jobs",
    ] {
        once(chore).exits(1).says("Cannot see");
    }
    once("security-audit/checklist").exits(4).says("Cannot see enough for the check firewall");

    server.sh("echo >/tmp/roots; install -o ann /dev/null /tmp/anns").ok();
    ann(&["chore", "set", "system/temp-cleanup", "days=0"]).ok();
    once("system/temp-cleanup").ok().says("/tmp: deleted 1 file,");
    server.sh("test -e /tmp/roots; test ! -e /tmp/anns").ok();
}
