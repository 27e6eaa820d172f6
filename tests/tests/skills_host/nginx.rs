use std::fs::File;
use std::io::Write;

use crate::server::Server;

const CHORE: &str = "nginx/error-rate";

/// Serves these lines of a `server` block, in place of Debian's own site.
pub fn serve(server: &Server, lines: &str) {
    server.write("/etc/nginx/sites-available/default", &format!("server {{ listen 80; {lines} }}"));
    server
        .sh("sed -i 's/worker_processes auto/worker_processes 1/' /etc/nginx/nginx.conf; systemctl restart nginx")
        .ok();
}

#[test]
fn a_configuration_that_no_longer_parses_is_quoted() {
    let server = server!("nginx");
    server.quiet("nginx/config-check").says("parses");
    server.write("/etc/nginx/conf.d/shop.conf", "\nserver { lisen 80; }");
    server.alerts("nginx/config-check", 1).says("unknown directive \"lisen\" in /etc/nginx/conf.d/shop.conf:2");
}

#[test]
fn the_share_of_5xx_is_judged_against_a_threshold_and_the_last_reading() {
    let server = server!("nginx");
    serve(&server, "location / { return 200; } location /bad { return 502; }");
    server.quiet(CHORE).says("no requests in the last day");

    server.visit("http://localhost/", 193);
    server.sh(r#"curl -s -A '" 500 {"status":500' 'http://localhost/"%20500'"#).ok();
    server.quiet(CHORE).says("0 of the last 194 requests");

    server.visit("http://localhost/bad", 6);
    server.alerts(CHORE, 1).says("6 of the last 200 requests got a 5xx (3.0%, against 0.0% at the last reading)");
    server.quiet(CHORE).says("3.0%, against 3.0%");

    // What was rotated away a moment ago still counts.
    server.visit("http://localhost/bad", 50);
    server.sh("cd /var/log/nginx; mv access.log access.log.1; touch access.log").ok();
    for _ in 0..2 {
        server.alerts(CHORE, 1).says("56 of the last 250 requests got a 5xx (22.4%");
    }
    server.sh("touch -d '2 days ago' /var/log/nginx/access.log.1").ok();
    server.quiet(CHORE).says("no requests in the last day");
}

#[test]
fn each_site_is_judged_alone_whatever_its_logs_name_and_format() {
    let server = server!("nginx");
    server.write("/etc/nginx/conf.d/0.conf", r#"log_format json escape=json '{"uri":"$uri","status":"$status"}';"#);
    serve(
        &server,
        r#"location / { return 200; } location /shop { access_log "/var/log/nginx/-it's a\nshop.log" json; return 500; }"#,
    );
    server.visit("http://localhost/", 500);
    server.visit("http://localhost/shop", 5);
    server.alerts(CHORE, 1).says("-it's a shop.log: 5 of the last 5 requests");
    server.set(CHORE, &["logs=/var/log/nginx/access.log"]);
    server.quiet(CHORE).says("0 of the last 500 requests");
}

#[test]
fn logs_that_are_missing_or_say_no_status_are_not_called_healthy() {
    let server = server!("nginx");
    server.sh("rm -f /var/log/nginx/*").ok();
    server.blind(CHORE).says("no access log");
    server.write("/var/log/nginx/access.log", "127.0.0.1 GET /\n");
    server.blind(CHORE).says("no access log that this chore can read");
}

/// Reading all of it would take hours.
#[test]
fn only_the_end_of_a_huge_log_is_read() {
    let server = server!("nginx");
    let mut log = File::options().create(true).append(true).open(server.path("/var/log/nginx/access.log")).unwrap();
    log.set_len(1 << 43).unwrap();
    let line = "127.0.0.1 - - [02/Jan/2027:10:00:00 +0000] \"GET / HTTP/1.1\" 503 0 \"-\" \"-\"\n";
    log.write_all(line.repeat(4000).as_bytes()).unwrap();
    server.alerts(CHORE, 1).says("3000 of the last 3000 requests");
}
