//! `docs/limits.md`, made from the constants that the programs use.

use std::fs;
use std::time::Duration;

use aromba_catalog::limits::*;
use aromba_catalog::text::{count, list, size};
use aromba_tests::{expect_file, project};

fn bytes(limit: Limit) -> String {
    size(limit.bytes)
}

fn time(limit: Duration) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    match units.into_iter().find(|(seconds, _)| limit.as_secs() > 0 && limit.as_secs().is_multiple_of(*seconds)) {
        Some((seconds, unit)) => count((limit.as_secs() / seconds) as usize, unit),
        None => format!("{} s", limit.as_secs_f64()),
    }
}

#[rustfmt::skip]
fn rows() -> Vec<(&'static str, String, &'static str)> {
    let (refused, cut, stopped, oldest) = ("Refused", "Cut", "The run is stopped", "The oldest go");
    vec![
        ("**A skill**", String::new(), ""),
        ("Manifest", bytes(MANIFEST), refused),
        ("Chore header", bytes(HEADER), refused),
        ("Tool schema", format!("{}, {TOOL_ARGUMENTS} arguments", bytes(SCHEMA)), refused),
        ("Name", format!("{NAME_CHARS} characters"), refused),
        ("Description or summary", format!("{DESCRIPTION_CHARS} characters"), refused),
        ("Package", format!("{} packed, {} unpacked, {PACKAGE_FILES} files", bytes(PACKAGE), bytes(UNPACKED)), refused),
        ("All skills of a server, capability files included", format!("{DEFAULT_SKILLS_BUDGET_MB} MB, or `skills_budget_mb`"), refused),
        ("**A catalog**", String::new(), ""),
        ("Index, or a skill's history", bytes(INDEX), refused),
        ("Root document", bytes(ROOT), refused),
        ("Signature", bytes(SIGNATURE), refused),
        ("New roots in one refresh", ROOT_WALK.to_string(), "Refresh again"),
        ("**A download or notification**", String::new(), ""),
        ("Time", format!("{}, and 1 s for each {} received", time(TRANSFER_GRACE), size(SLOWEST_TRANSFER)), refused),
        ("Silence on a connection", time(TRANSFER_SILENCE), "Tried again"),
        ("Retries that get no further", format!("After {}", list(RETRY_PAUSES.map(time))), refused),
        ("Redirects", REDIRECTS.to_string(), refused),
        ("**A run**", String::new(), ""),
        ("A chore's time", format!("{} by default, {} at most", time(DEFAULT_CHORE_TIME), time(LONGEST_CHORE_TIME)), stopped),
        ("A tool's time", time(TOOL_TIME), stopped),
        ("A tool's argument", bytes(TOOL_ARGUMENT), refused),
        ("A tool's answer", format!("{TOOL_OUTPUT} bytes"), cut),
        ("Output kept in a receipt", size(CHORE_OUTPUT as u64), cut),
        ("All output", size(CAGE_OUTPUT), stopped),
        ("Processes and threads", CAGE_TASKS.to_string(), stopped),
        ("The private temporary folder", size(CAGE_TEMP), stopped),
        ("Under a timer", format!("{UNIT_MEMORY_PERCENT}% of memory, {UNIT_TASKS} tasks"), "systemd enforces it"),
        ("An ask's time", time(ASK_TIME), "The command is stopped"),
        ("A request's time, but for a package upgrade", time(REQUEST_TIME), "The command is stopped"),
        ("Each stream of an answer", size(ANSWER), cut),
        ("Asks and requests", CALLS_PER_RUN.to_string(), refused),
        ("Alerts", format!("{ALERTS_PER_RUN}, of {ALERT_TEXT} bytes each"), cut),
        ("Connections through the host proxy", format!("{PROXY_CONNECTIONS} at once"), "The next waits"),
        ("The head of a request to it", bytes(HTTP_HEAD), refused),
        ("Hosts and paths that a receipt names", format!("{REFUSED_HOSTS} refused, {HIDDEN_PATHS_NAMED} hidden"), cut),
        ("**What a server keeps**", String::new(), ""),
        ("Receipts of a chore", format!("{}, {}", size(RECEIPTS_BYTES), time(RECEIPTS_AGE)), "The older half goes"),
        ("State of a chore, or of each of its folders", size(STATE_BYTES), "The run fails"),
        ("State while its chore runs, and the disk is above its floor", size(STATE_BYTES_IN_A_RUN), "The chore is stopped"),
        ("State of a folder that a chore no longer runs for", time(STATE_AGE), "It goes"),
        ("Snapshots", format!("{}, and {DEFAULT_SNAPSHOTS_BUDGET_MB} MB or `snapshots_budget_mb`", time(SNAPSHOT_AGE)), "The run needs the PIN"),
        ("One snapshot", format!("{SNAPSHOT_FILES} files, leaving {} of disk free", size(FREE_DISK)), "The run needs the PIN"),
        ("Probation of a yellow or red chore", time(PROBATION), ""),
        ("A notification", format!("{NOTICE_BYTES} bytes, and {} for a command", time(NOTIFY_TIME)), cut),
        ("Notifications not yet delivered", OUTBOX_NOTICES.to_string(), oldest),
        ("**Other input**", String::new(), ""),
        ("Secret or PIN file", bytes(SECRET), refused),
        ("Settings or lock file", bytes(SETTINGS_FILE), refused),
        ("CA file", bytes(CA_FILE), refused),
        ("Key file", bytes(KEY), refused),
        ("A download by `pin`", bytes(PINNED_FILE), refused),
        ("Frontmatter of an imported page", bytes(FRONTMATTER), refused),
        ("MCP message", bytes(MCP_MESSAGE), refused),
        ("Results of a search over MCP", MCP_SEARCH_RESULTS.to_string(), cut),
        ("Warnings of one rule in a file", WARNINGS_PER_RULE.to_string(), cut),
        ("**The site**", String::new(), ""),
        ("Skills on a page of the list", SITE_LIST_ROWS.to_string(), "A next page"),
        ("A skill whose files are styled", bytes(SITE_STYLED_SKILL), "Shown as plain text"),
        ("A page that `check` reads", bytes(PAGE), refused),
        ("Releases in the feed", FEED_RELEASES.to_string(), oldest),
        ("Pages in the sitemap", SITEMAP_PAGES.to_string(), cut),
    ]
}

#[test]
fn the_table_of_limits_has_every_limit_with_its_real_value() {
    let source = fs::read_to_string(project().join("catalog/src/limits.rs")).unwrap();
    let used = Vec::from_iter(include_str!("limits.rs").split(|c: char| !c.is_ascii_uppercase() && c != '_'));
    for name in source.lines().filter_map(|line| line.strip_prefix("pub const ")?.split(':').next()) {
        assert!(["KIB", "MIB"].contains(&name) || used.contains(&name), "the table lacks {name}");
    }
    let rows: String = rows().iter().map(|(what, limit, past)| format!("| {what} | {limit} | {past} |\n")).collect();
    let introduction = "This page is made from `catalog/src/limits.rs`. A refusal names the limit, and comes before the \
                        input is read in full.";
    expect_file(
        "docs/limits.md",
        &format!("# Limits\n\n{introduction}\n\n| Of | Limit | Past it |\n|---|---|---|\n{rows}"),
    );
}
