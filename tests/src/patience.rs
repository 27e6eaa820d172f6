//! Waiting for what another process does, for as long as a loaded machine may need.

use std::thread;
use std::time::{Duration, Instant};

/// Tries until an attempt gives something, or two minutes have passed.
pub(crate) fn keep_trying<T>(pause: Duration, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + Duration::from_secs(120);
    while Instant::now() < deadline {
        if let Some(found) = attempt() {
            return Some(found);
        }
        thread::sleep(pause);
    }
    None
}

#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let held = keep_trying(Duration::from_millis(20), || holds().then_some(()));
    assert!(held.is_some(), "never came true: {what}");
}
