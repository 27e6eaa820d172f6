use std::fs;
use std::path::PathBuf;

use aromba_tests::{S3Server, require, tree};

use crate::owner::ODD_NAMES;
use crate::server::Server;

const UPLOAD: &str = "backup-s3/upload";
const CONFIG: &str = "/root/.config/rclone/rclone.conf";

fn store_for(server: &Server) -> S3Server {
    let folder = server.world.path("store");
    fs::create_dir_all(folder.join("bucket")).unwrap();
    let store = server.in_network(|| S3Server::serve(&folder));
    server.write(CONFIG, &store.rclone_config("offsite"));
    store
}

#[test]
fn folders_come_back_from_the_store_and_credentials_never_go_there() {
    require!(S3Server::program());
    let server = server!("backup-s3");
    let _store = store_for(&server);
    ODD_NAMES.iter().for_each(|name| server.write(&format!("/srv/my site/{name}/page"), name));
    server.sh_in("/srv/my site", "ln -s 'my app' current; chown -R ada: .; chmod -R go= .");
    for file in ["notes", ".ssh/id_ed25519", ".netrc"] {
        server.write(&format!("/root/{file}"), "private");
    }
    server.set(UPLOAD, &["remote=offsite:bucket/web1", "folders=/root"]);
    server.quiet(UPLOAD).says("Copied /root to offsite:bucket/web1/root");

    let stored = tree(&server.world.path("store/bucket/web1/root"));
    assert!(stored.keys().any(|file| file == "notes"));
    assert!(!stored.keys().any(|file| file.starts_with(".ssh") || file.starts_with(".config") || file == ".netrc"));

    // This store refuses a name with a line break, so the names go to it encrypted.
    server.sh("rclone config create vault crypt remote=offsite:bucket/vault password=sesame").ok();
    server.set(UPLOAD, &["remote=vault:", "folders=/srv/my site"]);
    server.quiet(UPLOAD).says("Copied /srv/my site to vault:srv/my site");

    // What was deleted here stays there.
    let site = tree(&server.path("/srv/my site"));
    server.sh("rm -r '/srv/my site/-rf'").ok();
    server.quiet(UPLOAD);
    server.sh("rclone copy --links 'vault:srv/my site' /var/restored").ok();
    assert_eq!(tree(&server.path("/var/restored")), site);
}

#[test]
fn one_bad_night_is_a_line_and_two_are_an_alert() {
    require!(S3Server::program());
    let server = server!("backup-s3");
    let store = store_for(&server);
    server.write("/srv/app/page", "1");
    server.set(UPLOAD, &["remote=offsite:bucket", "folders=/srv/app"]);
    server.quiet(UPLOAD).never_says("FAILED");

    server.write(CONFIG, &store.rclone_config("offsite").replace(S3Server::SECRET_KEY, "a-key-that-was-revoked"));
    server.quiet(UPLOAD).says("FAILED to copy /srv/app").says("This backup is not whole");
    server.alerts(UPLOAD, 1).says("failed 2 times in a row. The last whole one was").never_says("revoked");

    server.write(CONFIG, &store.rclone_config("offsite"));
    server.quiet(UPLOAD).never_says("FAILED");

    server.sh("rm /srv/app/page").ok();
    server.fails(UPLOAD).says("holds no file");
    for remote in ["elsewhere:bucket", ":memory:", "/tmp"] {
        server.set(UPLOAD, &[&format!("remote={remote}")]);
        server.fails(UPLOAD).says("remote").never_says("Copied");
    }
}

#[test]
fn the_credentials_stay_here_whichever_folder_leads_to_them() {
    require!(S3Server::program());
    let server = server!("backup-s3");
    let _store = store_for(&server);
    let stored = || Vec::from_iter(tree(&server.world.path("store/bucket")).into_keys());
    server.write("/root/.config/app/settings", "1");
    server.set(UPLOAD, &["remote=offsite:bucket", "folders=/root/.config"]);
    server.quiet(UPLOAD);
    assert_eq!(stored(), ["root/.config/app/settings"].map(PathBuf::from));

    server.sh(&format!("mkdir '/root/my [dot] files'; cd /root/my*; touch vimrc; ln {CONFIG} remotes")).ok();
    server.set(UPLOAD, &["folders=/root"]);
    server.quiet(UPLOAD);
    let before = stored();
    assert!(before.iter().any(|file| file.ends_with("vimrc")) && !before.iter().any(|file| file.ends_with("remotes")));

    server.sh("rm -r /root/.config/app").ok();
    server.set(UPLOAD, &["folders=/root/.config"]);
    server.fails(UPLOAD).says("holds no file");
    assert_eq!(stored(), before);
}
