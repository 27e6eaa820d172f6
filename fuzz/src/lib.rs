//! What the targets that judge a skill share.

use aromba_catalog::check::Skill;
use aromba_catalog::package::Files;
use aromba_catalog::{Listing, changes, words};

/// Wide, so that many headers fit under it.
const MANIFEST: &str = r#"
name = "subject"
kind = "chores"
version = "1.0.0"
description = "A skill"
min_aromba = "0.2.0"
weight.disk_mb = 100
[permissions]
paths_read = ["/etc", "/home/*"]
paths_write = ["/srv", "/var/log"]
root_commands = ["/usr/bin/systemctl"]
network = true
asks = ["systemctl is-active {unit}"]
"#;

/// Judges these files, with a manifest unless they bring one. Every problem must point into its file, and a listing
/// must come back from an index as it went in, or a skill that lints would not install.
pub fn judge(given: &[(&str, &[u8])]) -> Option<Listing> {
    let all = [("skill.toml", MANIFEST.as_bytes())].into_iter().chain(given.iter().copied());
    let mut files = Files::new();
    files.extend(all.map(|(path, bytes)| (path.into(), bytes.into())));
    let checked = Skill::check(&files, false, None);
    for problem in &checked.problems {
        let is_inside = |span| str::from_utf8(&files[&problem.file]).unwrap().get(span).is_some();
        assert!(problem.span.clone().is_none_or(is_inside), "{problem:?}");
    }
    let listing = checked.listing?;
    let read_back: Listing = serde_json::from_str(&serde_json::to_string(&listing).unwrap()).unwrap();
    assert_eq!(read_back, listing);
    assert_eq!(changes::between(&listing, &read_back), []);
    assert!(!words::permissions(&listing).is_empty());
    Some(listing)
}
