use std::io::Read;
use std::net::TcpListener;

use crate::nginx::serve;

#[test]
fn an_address_alerts_at_its_second_failure_in_a_row() {
    let server = server!("http");
    serve(&server, "location / { return 200; } location /login { return 401; } location /old { return 302 /new; }");
    server.set("http", &["urls=http://ann:hunter22@localhost/old?a[]=1", "urls=http://localhost/login"]);
    server.quiet("http/up-check").says("http://localhost/old?a[]=1 answered 200 in").says("/login answered 401");

    serve(&server, "location / { return 200; } location /old { return 503; }");
    server.quiet("http/up-check").says("answered 503. A second time");
    server.alerts("http/up-check", 1).says("answered 503, at 2 checks in a row").never_says("hunter22");

    server.sh("systemctl stop nginx").ok();
    server.alerts("http/up-check", 1).says("did not answer: Failed to connect").says("at 3 checks");

    serve(&server, "return 200;");
    server.quiet("http/up-check");
    server.sh("systemctl stop nginx").ok();
    server.quiet("http/up-check").says("A second time");
}

#[test]
fn a_slow_answer_is_an_alert_of_its_own() {
    let server = server!("http");
    server.write("/srv/page", &"x".repeat(1200));
    serve(&server, "root /srv; limit_rate 1000;");
    server.set("http/up-check", &["urls=http://localhost/page", "slow_ms=200"]);
    server.quiet("http/up-check").says("is slow");
    server.alerts("http/up-check", 1).says("is slow: it answered 200 in");
}

#[test]
fn a_dependency_is_opened_and_closed_without_a_word() {
    let server = server!("http");
    let database = server.in_network(|| TcpListener::bind("[::1]:5432").unwrap());
    server.set("http", &["urls=tcp://[::1]:5432"]);
    server.quiet("http/up-check").says("Nothing to watch");
    server.quiet("http/dependencies").says("tcp://[::1]:5432 is open");
    assert_eq!(database.accept().unwrap().0.read(&mut [0]).unwrap(), 0);

    drop(database);
    server.quiet("http/dependencies").says("A second time");
    server.alerts("http/dependencies", 1).says("tcp://[::1]:5432 is shut: Connection refused");
}

#[test]
fn a_certificate_alerts_two_weeks_ahead_and_when_it_cannot_be_seen() {
    let server = server!("http");
    server.set("http", &["urls=https://localhost:8443/path"]);
    server.alerts("http/certificates", 1).says("Cannot see the certificate of https://localhost:8443/path");

    let serve_until = |days| {
        server.certify("/etc/nginx/site", days - 90, days);
        serve(&server, "listen 8443 ssl; ssl_certificate site.crt; ssl_certificate_key site.key; return 200;");
    };
    serve_until(15);
    server.quiet("http/certificates").says("is good for 15 days");
    server.quiet("http/up-check").says("did not answer: SSL certificate problem");
    server.sh("cat /etc/nginx/site.crt >>/etc/ssl/certs/ca-certificates.crt").ok();
    server.quiet("http/up-check").says("answered 200");

    serve_until(13);
    server.alerts("http/certificates", 1).says("runs out in 13 days").says("Renew it");
    serve_until(-4);
    server.alerts("http/certificates", 1).says("ran out 3 days ago");
}
