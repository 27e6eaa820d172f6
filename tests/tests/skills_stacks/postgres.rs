use crate::server::Server;

const CONNECTIONS: &str = "postgres/connections";

pub fn start_postgres(server: &Server) {
    server.sh("pg_conftool set fsync off; pg_ctlcluster $(pg_lsclusters -h | cut -d ' ' -f 1,2) start").ok();
}

/// Leaves clients connected after they have sent these statements.
fn connect(server: &Server, clients: usize, statements: &str, total: usize) {
    for _ in 0..clients {
        server.start("/", &format!("sh -c \"(echo '{statements}'; sleep 600) | runuser -u postgres psql\""));
    }
    server.wait_until(&format!("test $(pgrep -cf '^postgres: .* idle') = {total}"));
}

#[test]
fn connections_past_four_fifths_of_the_configured_limit_are_an_alert() {
    let server = server!("postgres");
    server.blind(CONNECTIONS).says("no server is running");

    server.sh("cd /etc/postgresql/*/main; printf 'max_connections = 10 # few\\r\\n' >conf.d/few.conf").ok();
    start_postgres(&server);
    connect(&server, 8, "", 8);
    server.quiet(CONNECTIONS).says("has 8 of 10 connections in use (the limit in its settings)");

    connect(&server, 1, "", 9);
    server.alerts(CONNECTIONS, 1).says("has 9 of 10 connections").says("9 are postgres on postgres");

    server.set(CONNECTIONS, &["limit=50"]);
    server.quiet(CONNECTIONS).says("9 of 50");
}

#[test]
fn a_client_idle_in_a_transaction_is_an_alert_at_the_second_run_and_the_advice_ends_it() {
    let server = server!("postgres");
    start_postgres(&server);
    connect(&server, 1, "BEGIN; SELECT 4242;", 1);
    server.wait_until("pgrep -f '^postgres: .* idle in transaction'");
    server.quiet(CONNECTIONS);
    let alert = server.alerts(CONNECTIONS, 1).says("idle inside a transaction").never_says("SELECT 4242");

    server.sh_as("postgres", &format!("psql -c '{}'", alert.stdout.rsplit('`').nth(1).unwrap()));
    server.wait_until("! pgrep -f '^postgres: .* idle'");
    server.quiet(CONNECTIONS).says("0 of 100");
}
