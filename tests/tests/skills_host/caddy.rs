use crate::server::Server;

const STORE: &str = "/var/lib/caddy/.local/share/caddy/certificates";

fn serve(server: &Server, site: &str) {
    server.write("/etc/caddy/Caddyfile", &format!("{{\nskip_install_trust\n}}\n{site}\n"));
    server.sh("systemctl restart caddy").ok();
}

#[test]
fn a_caddyfile_that_no_longer_parses_is_quoted() {
    let server = server!("caddy");
    server.quiet("caddy/config-check").says("parses");
    server.write("/etc/caddy/Caddyfile", "import sites/*\n");
    server.write("/etc/caddy/sites/shop", ":80 {\nrevers_proxy :3000\n}\n");
    server.alerts("caddy/config-check", 1).says("shop:2: unrecognized directive: revers_proxy");

    // These may well parse for the service, which sees more than the cage does.
    server.write("/etc/caddy/sites/shop", "import /srv/shop/Caddyfile\n");
    server.blind("caddy/config-check").says("imports from outside /etc/caddy");
    server.write("/etc/caddy/sites/shop", "{$DOMAIN} {\nrespond hello\n}\n");
    server.blind("caddy/config-check").says("the service's environment");
}

#[test]
fn caddys_5xx_answers_alert_and_having_no_log_is_said() {
    let server = server!("caddy");
    server.blind("caddy/error-rate").says("output file");
    serve(&server, ":80 {\nlog {\noutput file /var/log/caddy/access.log\n}\nreverse_proxy /bad 127.0.0.1:9\n}");
    let logged = |count| server.wait_until(&format!("[ $(wc -l </var/log/caddy/access.log) = {count} ]"));

    server.visit("http://localhost/", 40);
    logged(40);
    server.quiet("caddy/error-rate").says("0 of the last 40 requests");
    server.visit("http://localhost/bad", 10);
    logged(50);
    server.alerts("caddy/error-rate", 1).says("10 of the last 50 requests got a 5xx (20.0%");
}

#[test]
fn a_certificate_that_caddy_failed_to_renew_alerts() {
    let server = server!("caddy");
    server.blind("caddy/certificates").says("finds none");

    // Caddy's own authority issues them for twelve hours, and that is no cause for alarm.
    serve(&server, "localhost, *.shop.localhost {\ntls internal\n}");
    server.wait_until(&format!("[ $(ls {STORE}/local/*/*.crt | wc -l) = 2 ]"));
    server.certify(&format!("{STORE}/acme/gone.example/gone.example"), -100, -10);
    server.certify(&format!("{STORE}/acme/localhost/localhost"), -100, -10);
    server
        .quiet("caddy/certificates")
        .says("of localhost is good for 1")
        .says(" hours, until ")
        .says("of *.shop.localhost is good")
        .says("gone.example is no longer served");

    server.certify(&format!("{STORE}/local/localhost/localhost"), -80, 10);
    server.alerts("caddy/certificates", 1).says("of localhost runs out in 10 days").says("journalctl -u caddy");
}
