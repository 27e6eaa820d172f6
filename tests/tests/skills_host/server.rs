//! A container with official skills, and claims about their runs.

use std::ops::Deref;

use aromba_tests::{Container, Ran, World, run, write};

pub struct Server {
    container: Container,
    pub world: World,
}

impl Deref for Server {
    type Target = Container;

    fn deref(&self) -> &Container {
        &self.container
    }
}

impl Server {
    pub fn with(skills: &[&str]) -> Self {
        let world = World::official(&[]);
        let container = Container::boot(&world);
        skills.iter().for_each(|skill| drop(container.install(skill)));
        Self { container, world }
    }

    #[track_caller]
    pub fn set(&self, chore: &str, values: &[&str]) {
        self.verify(&[&["chore", "set", chore], values].concat()).ok();
    }

    /// The chore ends well, with no alert. Gives what it printed.
    #[track_caller]
    pub fn quiet(&self, chore: &str) -> Ran {
        let ran = self.once(chore).ok();
        Ran { stdout: ran.json()["output"].as_str().unwrap().into(), ..ran }.never_says("/run/aromba")
    }

    /// The chore ends well, and raises this many alerts. Gives their texts, one a line.
    #[track_caller]
    pub fn alerts(&self, chore: &str, count: usize) -> Ran {
        let ran = self.once(chore).exits(4).never_says("/run/aromba/skill");
        let texts = alert_texts(&ran);
        assert_eq!(texts.len(), count, "{ran}");
        Ran { stdout: texts.join("\n"), ..ran }
    }

    /// The chore says that it cannot see, and fails. Gives that alert.
    #[track_caller]
    pub fn blind(&self, chore: &str) -> Ran {
        let ran = self.once(chore).exits(1);
        Ran { stdout: alert_texts(&ran).join("\n"), ..ran }.says("Cannot see")
    }

    /// For an owner whose own language is not English.
    pub fn once(&self, chore: &str) -> Ran {
        let german = ["LANG=de_DE.UTF-8", "LC_ALL=de_DE.UTF-8", "LANGUAGE=de"];
        run(self.command("env").args(german).args(["aromba-verify", "run", chore, "--once", "--approve", "--json"]))
    }

    pub fn write(&self, path: &str, content: &str) {
        write(self.path(path), content);
    }

    /// Puts a file over one of the kernel's, as a provider does for a VPS that is itself a container.
    pub fn write_proc(&self, name: &str, content: &str) {
        self.write(&format!("/run/{name}"), content);
        self.sh(&format!("mountpoint -q /proc/{name} || mount --bind /run/{name} /proc/{name}")).ok();
    }

    /// Of 1,000 MiB each.
    pub fn set_memory(&self, available_mib: u64, free_swap_mib: u64) {
        let fields = [
            ("MemTotal", 1000),
            ("MemFree", 10),
            ("MemAvailable", available_mib),
            ("SwapTotal", 1000),
            ("SwapFree", free_swap_mib),
        ];
        self.write_proc("meminfo", &fields.map(|(name, mib)| format!("{name}: {} kB\n", mib * 1024)).concat());
    }

    /// Moves the time in this field of each remembered reading back, as if the runs so far had been that long ago.
    pub fn age_readings(&self, field: usize, hours: u64) {
        let edit = format!("awk 'NF {{ ${field} -= {hours} * 3600 }} 1' \"$file\"");
        self.sh(&format!(
            "for file in $(find /var/lib/aromba -name 'reading-*'); do aged=$({edit}); echo \"$aged\" >$file; done"
        ))
        .ok();
    }

    /// Runs the command between the last pair of backticks, as an owner would paste it.
    #[track_caller]
    pub fn follow(&self, advice: &str) {
        self.sh(advice.rsplit('`').nth(1).unwrap()).ok();
    }

    /// Fetches an address so many times.
    pub fn visit(&self, url: &str, times: usize) {
        self.sh(&format!("curl -s '{url}?[1-{times}]' >/dev/null")).ok();
    }

    /// Writes `PATH.crt` and `PATH.key` for `localhost`, signed by themselves, with their dates in days from now.
    pub fn certify(&self, path: &str, from: i32, until: i32) {
        let config = "[ca]\ndefault_ca=own\n[own]\ndatabase=index\nserial=serial\nnew_certs_dir=.\ndefault_md=sha256\n\
                      policy=any\ncopy_extensions=copy\n[any]\ncommonName=supplied\n";
        self.write("/root/ca.cnf", config);
        self.sh(&format!(
            "cd $(mktemp -d); mkdir -p $(dirname {path}); touch index
            day() {{ date -u -d \"$1 days 1 hour\" +%y%m%d%H%M%SZ; }}
            openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
                -addext subjectAltName=DNS:localhost -keyout {path}.key -out request
            openssl ca -config /root/ca.cnf -batch -notext -selfsign -rand_serial -keyfile {path}.key -in request \
                -startdate $(day {from}) -enddate $(day {until}) -out {path}.crt"
        ))
        .ok();
    }
}

fn alert_texts(ran: &Ran) -> Vec<String> {
    let receipt = ran.json();
    let alerts = receipt["alerts"].as_array().unwrap_or_else(|| panic!("no alerts in {ran}"));
    alerts.iter().map(|alert| alert["text"].as_str().unwrap().into()).collect()
}
