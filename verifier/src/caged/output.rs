//! Output is redacted, and then capped: the other order could leave half a secret.

use aromba_catalog::redact::redact;

/// More than any token, or password in an address, takes.
const LONGEST_CREDENTIAL: usize = 1024;

/// The beginning of a stream.
pub struct Capture {
    kept: Vec<u8>,
    cap: usize,
    was_cut: bool,
}

impl Capture {
    pub fn new(cap: usize) -> Self {
        Self { kept: Vec::new(), cap, was_cut: false }
    }

    /// Keeps more than the cap, as redaction shortens the text.
    pub fn receive(&mut self, bytes: &[u8]) {
        let room = (2 * self.cap + LONGEST_CREDENTIAL).saturating_sub(self.kept.len());
        self.kept.extend_from_slice(&bytes[..bytes.len().min(room)]);
        self.was_cut |= bytes.len() > room;
    }

    pub fn finish(self, secrets: &[String]) -> (String, bool) {
        clean(&self.kept, self.was_cut, secrets, self.cap)
    }
}

/// At most `cap` bytes of redacted text, and whether any is missing. `was_cut` says that `bytes` end in mid-stream.
pub fn clean(bytes: &[u8], was_cut: bool, secrets: &[String], cap: usize) -> (String, bool) {
    let mut text = redact(&String::from_utf8_lossy(bytes), secrets);
    let mut length = text.len();
    if was_cut {
        // The last line may end in a part of a credential, which redaction cannot know.
        let margin = secrets.iter().map(String::len).fold(LONGEST_CREDENTIAL, usize::max);
        length = length.saturating_sub(margin).max(text.rfind('\n').map_or(0, |at| at + 1));
    }
    let is_cut = was_cut || length > cap;
    text.truncate(text.floor_char_boundary(length.min(cap)));
    (text, is_cut)
}
