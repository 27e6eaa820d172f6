//! Every limit of the product. `docs/limits.md` is made from these, by a test.

use std::time::Duration;

use crate::{Error, Result, text};

pub const KIB: u64 = 1024;
pub const MIB: u64 = 1024 * KIB;

/// A cap on bytes that knows its own name, so that a refusal can give it.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub what: &'static str,
    pub bytes: u64,
}

impl Limit {
    pub fn check(self, size: u64) -> Result<()> {
        if size > self.bytes { Err(self.refusal()) } else { Ok(()) }
    }

    pub fn refusal(self) -> Error {
        let message = format!("larger than the limit for {}, {}", self.what, text::size(self.bytes));
        Error::new("too-large", message, "make it smaller; if it came from a catalog, tell its maintainer")
    }
}

pub const MANIFEST: Limit = Limit { what: "a manifest", bytes: 64 * KIB };
pub const HEADER: Limit = Limit { what: "a chore header", bytes: 64 * KIB };
pub const SCHEMA: Limit = Limit { what: "a tool schema", bytes: 64 * KIB };
pub const ROOT: Limit = Limit { what: "a root document", bytes: 64 * KIB };
pub const SIGNATURE: Limit = Limit { what: "a signature", bytes: 16 * KIB };
pub const PACKAGE: Limit = Limit { what: "a packed package", bytes: 16 * MIB };
pub const UNPACKED: Limit = Limit { what: "an unpacked package", bytes: 64 * MIB };
pub const INDEX: Limit = Limit { what: "an index", bytes: 64 * MIB };
pub const KEY: Limit = Limit { what: "a key file", bytes: 16 * KIB };
pub const PINNED_FILE: Limit = Limit { what: "a download by `pin`", bytes: 16 * 1024 * MIB };
pub const PAGE: Limit = Limit { what: "a page of the site", bytes: 1024 * MIB };
pub const FRONTMATTER: Limit = Limit { what: "the frontmatter of an imported page", bytes: 64 * KIB };
pub const MCP_MESSAGE: Limit = Limit { what: "an MCP message", bytes: 4 * MIB };
pub const SECRET: Limit = Limit { what: "a secret", bytes: 64 * KIB };
pub const SETTINGS_FILE: Limit = Limit { what: "a settings or lock file", bytes: 16 * MIB };

pub const PACKAGE_FILES: usize = 2000;
/// Of hidden Unicode, credentials and download-and-run lines, in one file.
pub const WARNINGS_PER_RULE: usize = 20;
pub const NAME_CHARS: usize = 64;
pub const DESCRIPTION_CHARS: usize = 1024;
/// Roots that one refresh walks through.
pub const ROOT_WALK: u64 = 1024;

pub const CA_FILE: Limit = Limit { what: "a file of CA certificates", bytes: 4 * MIB };
/// What a download or a notification has before its first byte counts, retries included.
pub const TRANSFER_GRACE: Duration = Duration::from_secs(20);
/// Bytes a second that a download must average after that.
pub const SLOWEST_TRANSFER: u64 = 16 * KIB;
/// A connection that is silent for this long is given up, and another is made.
pub const TRANSFER_SILENCE: Duration = Duration::from_secs(15);
/// The pause before each retry. A try that got further starts the list again.
pub const RETRY_PAUSES: [Duration; 3] =
    [Duration::from_millis(100), Duration::from_millis(300), Duration::from_millis(900)];
pub const REDIRECTS: usize = 10;
/// Connections that a chore may have open through the host proxy.
pub const PROXY_CONNECTIONS: usize = 64;
/// Refused hosts that a receipt names.
pub const REFUSED_HOSTS: usize = 64;
pub const HTTP_HEAD: Limit = Limit { what: "the head of an HTTP message", bytes: 64 * KIB };

/// How long a transfer may take in all, now that `received` bytes have come. With a size cap, this is a total deadline.
pub fn transfer_time(received: u64) -> Duration {
    TRANSFER_GRACE + Duration::from_secs(received / SLOWEST_TRANSFER)
}

pub const DEFAULT_SKILLS_BUDGET_MB: u64 = 1024;
pub const DEFAULT_SNAPSHOTS_BUDGET_MB: u64 = 2048;

pub const TOOL_TIME: Duration = Duration::from_secs(30);
pub const TOOL_ARGUMENTS: usize = 8;
pub const TOOL_ARGUMENT: Limit = Limit { what: "a tool's argument", bytes: 64 * KIB };
pub const TOOL_OUTPUT: usize = 16_000;
pub const MCP_SEARCH_RESULTS: usize = 50;

pub const DEFAULT_CHORE_TIME: Duration = Duration::from_secs(5 * 60);
pub const LONGEST_CHORE_TIME: Duration = Duration::from_secs(24 * 60 * 60);
pub const CHORE_OUTPUT: usize = 256 * 1024;

/// A caged program that passes one of these three is stopped: its processes and threads, all that it prints, and its
/// private temporary folder, which lies in memory.
pub const CAGE_TASKS: u64 = 512;
pub const CAGE_OUTPUT: u64 = 64 * MIB;
pub const CAGE_TEMP: u64 = 256 * MIB;
pub const ASK_TIME: Duration = Duration::from_secs(60);
/// A package upgrade has no deadline.
pub const REQUEST_TIME: Duration = Duration::from_secs(30 * 60);
/// For each stream of an ask or a request.
pub const ANSWER: u64 = 8 * MIB;
pub const CALLS_PER_RUN: usize = 1000;
pub const ALERTS_PER_RUN: usize = 100;
pub const ALERT_TEXT: usize = 2000;
pub const HIDDEN_PATHS_NAMED: usize = 100;

/// Skills on one page of the site's list.
pub const SITE_LIST_ROWS: usize = 100;
/// Past it, a skill's files are shown as plain text, with no colors, line numbers or rendered Markdown.
pub const SITE_STYLED_SKILL: Limit = Limit { what: "a skill that the site styles", bytes: 2 * MIB };
pub const FEED_RELEASES: usize = 100;
/// What the sitemap protocol allows in one file.
pub const SITEMAP_PAGES: usize = 50_000;

pub const PROBATION: Duration = Duration::from_hours(7 * 24);
pub const SNAPSHOT_AGE: Duration = Duration::from_hours(7 * 24);
pub const SNAPSHOT_FILES: usize = 500_000;
/// Snapshots and state leave this much of its disk free, or a twentieth of a smaller disk.
pub const FREE_DISK: u64 = 512 * MIB;
/// For each chore. At least half of either is kept, unless the other is reached first.
pub const RECEIPTS_BYTES: u64 = 4 * MIB;
pub const RECEIPTS_AGE: Duration = Duration::from_hours(90 * 24);
/// For each chore, or each of its folders.
pub const STATE_BYTES: u64 = 256 * MIB;
/// While the chore runs, and the disk is above its floor.
pub const STATE_BYTES_IN_A_RUN: u64 = 2048 * MIB;
/// How long the state of a folder is kept once the chore no longer runs for it.
pub const STATE_AGE: Duration = Duration::from_hours(90 * 24);
/// The text of a notification. ntfy makes an attachment of what is longer than 4096 bytes.
pub const NOTICE_BYTES: usize = 3500;
pub const OUTBOX_NOTICES: usize = 1000;
pub const NOTIFY_TIME: Duration = Duration::from_secs(30);
/// For a run that a timer starts: its share of the machine's memory, and its tasks with those outside the cage.
pub const UNIT_MEMORY_PERCENT: u32 = 75;
pub const UNIT_TASKS: u64 = 2 * CAGE_TASKS;
