//! The types of the arguments that a chore may choose. None admits an option, a pattern or a path.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Unit,
    Package,
    Container,
    Count,
    Port,
}

const OTHER_UNIT_TYPES: &[&str] =
    &["automount", "device", "mount", "path", "scope", "slice", "snapshot", "socket", "swap", "target", "timer"];

/// Services whose start stops the machine or opens a root shell, with or without `systemd-` in front.
const MACHINE_SERVICES: &[&str] = &[
    "debug-shell",
    "emergency",
    "exit",
    "halt",
    "hibernate",
    "hybrid-sleep",
    "kexec",
    "poweroff",
    "reboot",
    "rescue",
    "soft-reboot",
    "suspend",
    "suspend-then-hibernate",
];

impl Slot {
    /// Each slot, with its word in a table's row and what it admits.
    pub const ALL: &[(Self, &str, &str)] = &[
        (Self::Unit, "<unit>", "a service's name: no other type of unit, and none that stops the machine"),
        (Self::Package, "<package>", "a package's name: no version, release, file or `+`/`-` at its end"),
        (Self::Container, "<container>", "a container's name or id"),
        (Self::Count, "<count>", "a whole number from 1 to 100000"),
        (Self::Port, "<port>", "a port's number"),
    ];

    pub(super) fn named(word: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, name, _)| *name == word).map(|(slot, _, _)| *slot)
    }

    pub fn admits(self, word: &str) -> bool {
        let made_of = |others: &str| {
            word.len() <= 128
                && word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
        };
        let ending = word.rsplit_once('.').map_or("", |(_, ending)| ending);
        match self {
            Self::Unit => {
                let service = word.strip_suffix(".service").unwrap_or(word);
                made_of("-_.@")
                    && !OTHER_UNIT_TYPES.contains(&ending)
                    && !MACHINE_SERVICES.contains(&service.strip_prefix("systemd-").unwrap_or(service))
            }
            Self::Package => {
                made_of("-+.")
                    && word.ends_with(|c: char| c.is_ascii_alphanumeric())
                    && !word.contains(|c: char| c.is_ascii_uppercase())
                    && !word.contains(".+")
                    && !matches!(ending, "deb" | "ddeb" | "dsc" | "changes")
            }
            Self::Container => made_of("-_."),
            Self::Count => made_of("") && word.parse().is_ok_and(|count: u32| (1..=100_000).contains(&count)),
            Self::Port => made_of("") && word.parse().is_ok_and(|port: u16| port != 0),
        }
    }
}
