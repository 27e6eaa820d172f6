use aromba_tests::tree;

use crate::postgres::start_postgres;
use crate::server::Server;

const DUMP: &str = "postgres-backup/dump";
const RESTORE: &str = "postgres-backup/restore-check";
const LAST: &str = "postgres-backup/last-backup";
const BACKUPS: &str = "/var/lib/aromba-backups/postgres";

/// With the role that the README describes, and the database `shop`.
fn with_shop(server: Server) -> Server {
    start_postgres(&server);
    sql(
        &server,
        "postgres",
        "CREATE ROLE aromba_backup LOGIN CREATEDB BYPASSRLS PASSWORD 'open:sesame' IN ROLE pg_read_all_data",
    );
    sql(&server, "postgres", "CREATE DATABASE shop");
    sql(&server, "shop", "CREATE TABLE orders AS SELECT n, md5(n::text) FROM generate_series(1, 80000) AS n");
    server.give_secret("postgres-backup", "password", "open:sesame\n");
    server
}

fn sql(server: &Server, database: &str, statement: &str) -> String {
    server.sh_as("postgres", &format!("psql -At -v ON_ERROR_STOP=1 {database} <<'END'\n{statement}\nEND")).stdout
}

fn dumps_of_shop(server: &Server) -> usize {
    tree(&server.path(&format!("{BACKUPS}/shop"))).len()
}

#[test]
fn dumps_are_private_rotate_and_restore() {
    let server = with_shop(server!("postgres-backup"));
    sql(&server, "postgres", "CREATE DATABASE \"-my shop=é/..\"");
    server.alerts(LAST, 1).says("never been backed up");
    server.blind(RESTORE);

    server.set(DUMP, &["keep=2"]);
    server.quiet(DUMP).says("Dumped shop: 1.").says("Dumped %2dmy%20shop%3d%c3%a9%2f%2e%2e");
    server.quiet(DUMP);
    server.quiet(DUMP);
    assert_eq!(dumps_of_shop(&server), 2);
    assert_eq!(server.sh(&format!("find {BACKUPS} -type f -perm /077")).ok().stdout, "");
    assert!(server.read(&format!("{BACKUPS}/roles.sql")).contains("CREATE ROLE aromba_backup"));
    server.quiet(LAST).says("shop was dumped");

    server.quiet(RESTORE).says("Restored shop").says("1 table.");
    assert_eq!(sql(&server, "postgres", "SELECT count(*) FROM pg_database WHERE datname ~ 'aromba'"), "0\n");

    sql(&server, "shop", "TRUNCATE orders");
    server.alerts(DUMP, 1).says("The dump of shop shrank from 1.");
    server
        .sh(&format!("runuser -u postgres -- pg_restore --clean --dbname=shop <$(ls {BACKUPS}/shop/* | head -n 1)"))
        .ok();
    assert_eq!(sql(&server, "shop", "SELECT count(*) FROM orders"), "80000\n");

    server.age(&format!("{BACKUPS}/shop"), 4);
    server.alerts(LAST, 1).says("No backup of shop since").says("4 days ago");
}

#[test]
fn a_failed_dump_costs_no_old_one_and_a_damaged_one_is_found() {
    let server = with_shop(server!("postgres-backup"));
    server.set(DUMP, &["keep=1", "databases=shop"]);
    server.quiet(DUMP).never_says("postgres:");

    server.sh(&format!("truncate -s 100000 {BACKUPS}/shop/*")).ok();
    server.alerts(RESTORE, 1).says("does not restore");

    sql(&server, "postgres", "CREATE DATABASE aromba_restore_check OWNER aromba_backup");
    server.fails(RESTORE).says("did not make");
    assert_eq!(sql(&server, "aromba_restore_check", "SELECT 1"), "1\n");

    let before = tree(&server.path(&format!("{BACKUPS}/shop")));
    sql(&server, "postgres", "REVOKE pg_read_all_data FROM aromba_backup");
    server.once(DUMP).exits(1).says("No dump of shop").says("permission denied");
    server.give_secret("postgres-backup", "password", "not-the-password");
    server.fails(DUMP).says("Cannot sign in").never_says("not-the-password");
    assert_eq!(tree(&server.path(&format!("{BACKUPS}/shop"))), before);
}

#[test]
fn a_dump_or_restore_that_would_fill_the_disk_is_not_begun() {
    let server = with_shop(server!("postgres-backup"));
    server.set(DUMP, &["databases=shop"]);
    server.sh(&format!("mkdir -p {BACKUPS}; mount -t tmpfs -o size=1m small {BACKUPS}")).ok();
    server.once(DUMP).exits(1).says("No dump of shop: it may need");
    server.sh(&format!("umount {BACKUPS}")).ok();
    server.quiet(DUMP);
    server.sh("mkdir /small; mount -t tmpfs -o size=4m small /small").ok();
    server.set(RESTORE, &["data=/small/postgres"]);
    server.alerts(RESTORE, 1).says("was not checked").says("has 4.0 MiB free");
}

#[test]
fn a_warning_at_each_sign_in_stops_no_backup_and_hides_no_error() {
    let server = with_shop(server!("postgres-backup"));
    // As after an upgrade of the C library.
    sql(&server, "postgres", "UPDATE pg_database SET datcollversion = '1.0' WHERE datname IN ('postgres', 'shop')");
    server.quiet(DUMP).says("WARNING").says("Dumped shop: 1.");
    server.quiet(RESTORE).says("Restored shop");

    sql(&server, "postgres", "REVOKE pg_read_all_data FROM aromba_backup");
    let failed = server.once(DUMP).exits(1).json();
    assert!(failed["alerts"][0]["text"].as_str().unwrap().starts_with("No dump of shop: pg_dump: error"), "{failed}");
}
