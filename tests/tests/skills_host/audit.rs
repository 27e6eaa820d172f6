const CHORE: &str = "security-audit/checklist";

#[test]
fn each_gap_comes_with_a_line_that_mends_it() {
    let server = server!("security-audit");
    server
        .write("/etc/ssh/sshd_config.d/50-cloud.conf", "PasswordAuthentication yes\nPermitRootLogin yes\nPort 2222\n");
    server.write_proc(
        "meminfo",
        "MemTotal: 1024000 kB\nMemFree: 9 kB\nMemAvailable: 9 kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n",
    );
    server.sh("systemctl start ssh").ok();
    let _database = server.in_network(|| std::net::TcpListener::bind("0.0.0.0:6379").unwrap());
    let _private = server.in_network(|| std::net::TcpListener::bind("127.0.0.1:5432").unwrap());
    server.once(CHORE).says("Score: 0 of 7");
    let gaps = server.alerts(CHORE, 7).says("ufw allow 2222/tcp").says("1 port, 6379.").says("no swap");

    // A container can turn on no swap, and nobody is there to answer a question.
    let gaps: Vec<&str> = gaps.stdout.lines().collect();
    for gap in [gaps[2], gaps[1], gaps[5], gaps[6]] {
        server.follow(gap);
    }
    server.follow(&gaps[3].replace("dpkg-reconfigure", "dpkg-reconfigure -f noninteractive"));
    server.set_memory(500, 1000);
    server.alerts(CHORE, 1).says("No firewall");
    server.set(CHORE, &["skip=firewall"]);
    server.quiet(CHORE).says("Score: 6 of 6");

    server.set(CHORE, &["skip="]);
    server.follow(&gaps[0].replace("ufw enable", "ufw --force enable"));
    server.quiet(CHORE).says("ufw is on").says("Score: 7 of 7");
}

#[test]
fn a_ruleset_is_a_firewall_only_if_it_drops_by_default() {
    let server = server!("security-audit");
    let is_firewall = |chains: &str| {
        server.write("/root/rules", &format!("flush ruleset\ntable inet t {{\n{chains}\n}}\n"));
        server.sh("nft -f /root/rules").ok();
        server.once(CHORE).stdout.contains("firewall: nftables drops")
    };
    let input = "type filter hook input priority 0;";
    assert!(!is_firewall(&format!("chain in {{ {input} ip saddr 192.0.2.1 drop; }}")));
    assert!(!is_firewall("chain through { type filter hook forward priority 0; policy drop; }"));
    assert!(is_firewall(&format!("chain in {{ {input} policy drop; }}")));
    assert!(is_firewall(&format!("chain in {{ {input} tcp dport 22 accept; counter drop; }}")));
}

#[test]
fn a_check_that_cannot_be_made_earns_no_point() {
    let server = server!("security-audit");
    server.write("/etc/ssh/sshd_config.d/broken.conf", "Nonsense yes\n");
    server.once(CHORE).exits(4).says("Cannot see enough for the check ssh-passwords").never_says("ssh takes no");
}

#[test]
fn accepting_a_port_keeps_those_that_were_accepted_before() {
    let server = server!("security-audit");
    let _open =
        ["0.0.0.0:5432", "0.0.0.0:6379"].map(|at| server.in_network(|| std::net::TcpListener::bind(at).unwrap()));
    server.set(
        CHORE,
        &[
            "ports=5432",
            "skip=firewall",
            "skip=ssh-passwords",
            "skip=root-login",
            "skip=auto-updates",
            "skip=swap",
            "skip=log-rotation",
        ],
    );
    server.follow(&server.alerts(CHORE, 1).says("1 port, 6379.").stdout);
    server.quiet(CHORE).says("Score: 1 of 1");
}
