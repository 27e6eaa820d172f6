//! What the owner of a server does between runs.

use std::fs;
use std::path::Path;
use std::process::Command;

use aromba_tests::{Authority, Ran, WebHost, run};

use crate::server::Server;

/// Folder names that break careless scripts.
pub const ODD_NAMES: [&str; 4] = ["my app", "it's \"new\"", "-rf", "two\nlines"];

pub fn prepared(server: Server) -> Server {
    server.write("/etc/gitconfig", "[user]\nname = Ada\nemail = ada@example.org\n[init]\ndefaultBranch = main\n");
    server.sh("useradd --create-home ada; chmod 700 /home/ada; mkdir -p /srv /var/www").ok();
    server
}

impl Server {
    /// The chore fails. Gives what it printed.
    #[track_caller]
    pub fn fails(&self, chore: &str) -> Ran {
        let ran = self.once(chore).exits(1);
        Ran { stdout: ran.json()["output"].as_str().unwrap_or_else(|| panic!("{ran}")).into(), ..ran }
    }

    /// Runs a script in a folder, which is made if need be.
    #[track_caller]
    pub fn sh_in(&self, folder: &str, script: &str) -> Ran {
        run(self.command("sh").args(["-ec", &format!("mkdir -p \"$0\"; cd \"$0\"\n{script}"), folder])).ok()
    }

    #[track_caller]
    pub fn sh_as(&self, user: &str, script: &str) -> Ran {
        run(self.command("runuser").args(["-u", user, "--", "sh", "-ec", &format!("cd\n{script}")])).ok()
    }

    /// Leaves a command running, outside any unit.
    pub fn start(&self, folder: &str, command: &str) {
        self.sh_in(folder, &format!("setsid {command} </dev/null >/dev/null 2>&1 &"));
    }

    /// As if nothing had been written or read there for so many days.
    pub fn age(&self, folder: &str, days: u32) {
        self.sh_in(folder, &format!("find . -depth -exec touch -h -d '{days} days ago' {{}} +"));
    }

    pub fn is_empty(&self, folder: &str) -> bool {
        fs::read_dir(self.path(folder)).unwrap().next().is_none()
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn copy_in(&self, outside: &Path, inside: &str) {
        run(Command::new("cp").arg("-aT").arg(outside).arg(self.path(inside))).ok();
    }

    pub fn give_secret(&self, skill: &str, name: &str, value: &str) {
        self.write("/root/secret", value);
        self.verify(&["secret", "set", skill, name, "--from-file", "/root/secret"]).ok();
    }

    pub fn tool(&self, tool: &str, arguments: serde_json::Value) -> Ran {
        self.verify(&["tool", tool, "--args", &arguments.to_string()])
    }

    /// A web host that this container alone takes for these names. Its address is one that is kept for examples.
    pub fn stand_in(&self, names: &[&str]) -> WebHost {
        let mut authority = Authority::default();
        authority.leaf.subject_alt_names =
            names.iter().map(|name| rcgen::SanType::DnsName((*name).try_into().unwrap())).collect();
        self.write("/etc/ssl/certs/ca-certificates.crt", &authority.pem());
        self.sh(&format!("ip address add 203.0.113.7/32 dev lo; echo 203.0.113.7 {} >>/etc/hosts", names.join(" ")))
            .ok();
        let nothing = self.world.path("no-files");
        self.in_network(|| WebHost::serve_tls_at("203.0.113.7:443", nothing, &authority))
    }
}
