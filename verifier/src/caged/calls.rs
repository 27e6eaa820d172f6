//! Reads what `commands.sh` sends: records of `PID<VERB`, `PID+WORD` and `PID>`, each ended by a NUL.

use std::collections::BTreeMap;

use aromba_catalog::limits;

use super::output::clean;
use super::{Alert, Outcome};

/// `commands.sh` cuts each word to this many bytes.
const WORD_BYTES: usize = 4000;
const LONGEST_RECORD: usize = 4096;
const MOST_WORDS: usize = 256;
/// Of calls that are begun and not ended.
const MOST_PENDING_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Ask,
    Request,
}

/// An ask or request as it arrived, not yet judged.
pub struct Spoken {
    pub caller: u32,
    pub verb: Verb,
    pub words: Vec<String>,
    /// Whether the run has already made all the calls that it may.
    pub is_one_too_many: bool,
}

#[derive(Default)]
pub struct Inbox {
    record: Vec<u8>,
    /// The verb and words so far, by caller.
    pending: BTreeMap<u32, Vec<String>>,
    pending_bytes: usize,
    alerts: Vec<Vec<String>>,
    alerts_raised: usize,
    calls_made: usize,
}

impl Inbox {
    /// Keeps the alerts among these bytes, and returns the asks and requests.
    pub fn receive(&mut self, bytes: &[u8]) -> Vec<Spoken> {
        let mut calls = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == 0) {
            self.record.extend(piece.iter().take_while(|&&byte| byte != 0).take(LONGEST_RECORD - self.record.len()));
            if piece.ends_with(&[0]) {
                let record = std::mem::take(&mut self.record);
                calls.extend(self.take(&String::from_utf8_lossy(&record)));
            }
        }
        calls
    }

    fn take(&mut self, record: &str) -> Option<Spoken> {
        let (caller, rest) = record.split_at(record.find(['<', '+', '>'])?);
        let (caller, (mark, word)) = (caller.parse().ok()?, rest.split_at(1));
        let weight = |word: &String| word.len() + size_of::<String>();
        if mark == "+" || mark == "<" {
            if mark == "<" {
                self.pending_bytes -= self.pending.remove(&caller).iter().flatten().map(weight).sum::<usize>();
            }
            // Only a program that bypasses `commands.sh` gets this far. Dropping its calls whole runs no part of one.
            if self.pending_bytes > MOST_PENDING_BYTES {
                (self.pending, self.pending_bytes) = (BTreeMap::new(), 0);
            }
            let words =
                if mark == "<" { self.pending.entry(caller).or_default() } else { self.pending.get_mut(&caller)? };
            if words.len() < MOST_WORDS {
                words.push(word.into());
                self.pending_bytes += words.last().map_or(0, weight);
            }
            return None;
        }
        let mut words = self.pending.remove(&caller)?;
        self.pending_bytes -= words.iter().map(weight).sum::<usize>();
        let verb = match words.remove(0).as_str() {
            "ask" => Verb::Ask,
            "request" => Verb::Request,
            _ => {
                self.alerts_raised += 1;
                self.alerts.extend((self.alerts_raised <= limits::ALERTS_PER_RUN).then_some(words));
                return None;
            }
        };
        self.calls_made += 1;
        // Refusals wait in a queue too, so past twice the limit a call is not even refused.
        if self.calls_made > 2 * limits::CALLS_PER_RUN {
            return None;
        }
        let is_one_too_many = self.calls_made > limits::CALLS_PER_RUN;
        Some(Spoken { caller, verb, words: if is_one_too_many { Vec::new() } else { words }, is_one_too_many })
    }

    /// Adds the alerts to the outcome, and says what was dropped.
    pub fn finish(self, secrets: &[String], outcome: &mut Outcome) {
        outcome.alerts = self.alerts.iter().map(|words| alert(words, secrets)).collect();
        let dropped = [
            (self.alerts_raised, limits::ALERTS_PER_RUN, "alerts were dropped"),
            (self.calls_made, limits::CALLS_PER_RUN, "asks or requests were refused"),
        ];
        for (count, limit, what) in dropped.into_iter().filter(|(count, limit, _)| count > limit) {
            outcome.notes.push(format!("{} {what}, past the limit of {limit} a run", count - limit));
        }
    }
}

fn alert(words: &[String], secrets: &[String]) -> Alert {
    let (key, words) = match words {
        [flag, key, rest @ ..] if flag == "--key" => (key.as_str(), rest),
        [flag, rest @ ..] if flag.starts_with("--key=") => (&flag["--key=".len()..], rest),
        _ => ("default", words),
    };
    let words = words.strip_prefix(&["--".to_owned()]).unwrap_or(words);
    // Nothing follows a word that was cut, so that the cut is where redaction looks for one.
    let whole = words.iter().position(|word| word.len() >= WORD_BYTES).map_or(words, |cut| &words[..=cut]);
    let text = whole.join(" ");
    Alert { key: recorded(key, secrets, limits::ALERT_TEXT), text: recorded(&text, secrets, limits::ALERT_TEXT) }
}

/// Text that came through `commands.sh`, fit for a receipt.
pub fn recorded(text: &str, secrets: &[String], cap: usize) -> String {
    clean(text.as_bytes(), text.len() >= WORD_BYTES, secrets, cap).0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_call_arrives_whole_after_any_noise_and_in_any_pieces(
            noise in "[0-9<+>a\\x00é]{0,80}",
            words in prop::collection::vec("[^\\x00]{0,12}", 1..6),
            piece in 1..40usize,
        ) {
            // Another caller's records come between this one's.
            let records: String = words.iter().map(|word| format!("7+{word}\x008+other\0")).collect();
            let sent = format!("{noise}\x007<ask\x008<alert\0{records}7>\0");
            let mut inbox = Inbox::default();
            let calls: Vec<_> = sent.as_bytes().chunks(piece).flat_map(|bytes| inbox.receive(bytes)).collect();
            prop_assert_eq!(calls.last().map(|call| (call.caller, call.verb, &call.words)), Some((7, Verb::Ask, &words)));
        }
    }

    #[test]
    fn alerts_and_calls_past_their_limits_are_counted_and_not_kept() {
        let (mut inbox, mut outcome) = (Inbox::default(), Outcome::default());
        inbox.receive("1<alert\x001+text\x001>\0".repeat(limits::ALERTS_PER_RUN + 5).as_bytes());
        let calls = inbox.receive("1<ask\x001+df\x001>\0".repeat(limits::CALLS_PER_RUN + 1).as_bytes());
        assert_eq!(calls.iter().position(|call| call.is_one_too_many), Some(limits::CALLS_PER_RUN));
        inbox.finish(&[], &mut outcome);
        assert_eq!(outcome.alerts.len(), limits::ALERTS_PER_RUN);
        assert!(outcome.notes[0].starts_with("5 alerts were dropped") && outcome.notes[1].starts_with("1 asks"));
    }
}
