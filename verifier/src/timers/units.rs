//! The text of systemd units and cron lines.

use aromba_catalog::schedule::Schedule;
use aromba_catalog::{Digest, limits};

/// A command of ours that runs on a schedule. Only checked names go into it, never a skill's or an owner's text.
pub struct Timer {
    /// The units' name, without `.timer` or `.service`.
    pub name: String,
    pub description: String,
    pub arguments: Vec<String>,
    pub schedule: Schedule,
    /// Further lines of the service's `[Unit]`, and of the timer's `[Timer]`.
    pub condition: &'static str,
    pub delay: &'static str,
}

/// How every unit that we write begins. No other file is ever replaced or removed.
pub const MARK: &str = "# Written by aromba-verify, which replaces it. To change it, use a drop-in: systemctl edit.\n";

impl Timer {
    pub fn service_unit(&self, program: &str) -> String {
        let Self { description, condition, .. } = self;
        let (program, arguments) = (systemd_word(program), self.arguments.join(" "));
        let (memory, tasks) = (limits::UNIT_MEMORY_PERCENT, limits::UNIT_TASKS);
        // `/etc/environment` is where a server names its proxy.
        // The cage ends with the main process, so `KillMode` spares nothing but a package upgrade under way.
        // `OOMPolicy` lets that process outlive a chore that the kernel killed, and write the receipt.
        format!(
            "{MARK}[Unit]\nDescription={description}\nWants=network-online.target\nAfter=network-online.target\n\
             {condition}\n[Service]\nType=oneshot\nEnvironmentFile=-/etc/environment\nExecStart=:{program} {arguments}\n\
             MemoryMax={memory}%\nTasksMax={tasks}\nOOMPolicy=continue\nKillMode=process\n"
        )
    }

    pub fn timer_unit(&self) -> String {
        let Self { description, delay, .. } = self;
        let minute = self.minute();
        let calendar = match self.schedule {
            Schedule::Minutes(step) => format!("*-*-* *:00/{step}:{minute:02}"),
            Schedule::Hourly => format!("*-*-* *:{minute:02}:00"),
            Schedule::Hours(step) => format!("*-*-* 00/{step}:{minute:02}:00"),
            Schedule::Daily => format!("*-*-* 08:{minute:02}:00"),
            Schedule::Nightly => format!("*-*-* 03:{minute:02}:00"),
            Schedule::Weekly => format!("Sun *-*-* 04:{minute:02}:00"),
        };
        format!(
            "{MARK}[Unit]\nDescription={description}\n\n[Timer]\nOnCalendar={calendar}\nAccuracySec=1s\n\
             Persistent=true\n{delay}\n[Install]\nWantedBy=timers.target\n"
        )
    }

    /// A line for `crontab -e`. `command` is the program, with its prefix if it has one.
    pub fn cron_line(&self, command: &[String]) -> String {
        let minute = self.minute();
        let when = match self.schedule {
            Schedule::Minutes(step) => format!("*/{step} * * * *"),
            Schedule::Hourly => format!("{minute} * * * *"),
            Schedule::Hours(step) => format!("{minute} */{step} * * *"),
            Schedule::Daily => format!("{minute} 8 * * *"),
            Schedule::Nightly => format!("{minute} 3 * * *"),
            Schedule::Weekly => format!("{minute} 4 * * 0"),
        };
        let words: Vec<String> = command.iter().chain(&self.arguments).map(|word| cron_word(word)).collect();
        format!("{when} {}", words.join(" "))
    }

    /// Its own minute of the hour, or second of the minute, so that chores do not all start at once.
    fn minute(&self) -> u32 {
        Digest::of(self.name.as_bytes()).to_string().bytes().map(u32::from).sum::<u32>() % 60
    }
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "/-_.".contains(c)
}

/// One word of a command line in a unit. The `:` before the command turns `$` off.
fn systemd_word(word: &str) -> String {
    let escape = |byte: u8| match byte as char {
        '%' => "%%".into(),
        plain if is_plain(plain) => plain.to_string(),
        _ => format!("\\x{byte:02x}"),
    };
    word.bytes().map(escape).collect()
}

/// One word for the shell that cron starts. Cron itself ends the command at a `%` without a backslash.
fn cron_word(word: &str) -> String {
    if word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''").replace('%', r"'\%'"))
    }
}
