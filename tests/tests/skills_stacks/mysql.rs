const CONNECTIONS: &str = "mysql/connections";

#[test]
fn connections_over_tcp_and_the_socket_file_count_against_the_limit() {
    let server = server!("mysql");
    server.blind(CONNECTIONS).says("nothing listens on port 3306");

    server.write(
        "/etc/mysql/mariadb.conf.d/99-few.cnf",
        "[mysqld]\nmax-connections=10\n[mariadb-dump]\nmax_connections=77\n",
    );
    server.sh("systemctl start mariadb; mariadb -e \"CREATE USER app@localhost IDENTIFIED BY 'pw'\"").ok();
    let connect = |options: &str, clients: usize, total: usize| {
        (0..clients).for_each(|_| server.start("/", &format!("sh -c 'sleep 600 | mariadb -uapp -ppw {options}'")));
        let others = "SELECT count(*) FROM information_schema.processlist WHERE user = 'app'";
        server.wait_until(&format!("test $(mariadb -Ne \"{others}\") = {total}"));
    };
    connect("", 3, 3);
    connect("-h 127.0.0.1", 5, 8);
    server.quiet(CONNECTIONS).says("MySQL has 8 of 10 connections in use (the limit in its settings)");

    connect("", 1, 9);
    server.alerts(CONNECTIONS, 1).says("9 of 10").says("5 came over TCP and 4 through the socket file");
}
