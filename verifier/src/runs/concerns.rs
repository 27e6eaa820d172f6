//! Which concerns a receipt opens, and which it can clear.

use crate::alerts::outbox::Posted;
use crate::alerts::{Board, Concern, Kind};
use crate::caged::Alert;
use crate::receipts::{Receipt, Status, page};
use crate::store::Store;

/// The key of the alert with which a watcher says why it fails.
const BLIND: &str = "blind";

pub fn review(store: &Store, receipt: &Receipt) -> Posted {
    let has_completed = |target: &Option<String>| {
        let run = receipt.targets.iter().find(|run| Some(&run.path) == target.as_ref());
        run.map_or(receipt.status, |run| run.status) <= Status::Alert
    };
    let was_judged = |open: &Concern| match open.kind {
        Kind::Alert => has_completed(&open.target),
        Kind::Failure => receipt.status != Status::Waiting,
        Kind::Waiting => true,
    };
    Board::of_chore(store, &receipt.skill, &receipt.chore).update(raised(receipt), was_judged)
}

fn raised(receipt: &Receipt) -> Vec<Concern> {
    let concern = |kind, key: &str, text| Concern {
        receipt: Some(receipt.id.clone()),
        ..Concern::new(kind, &receipt.address(), key, text)
    };
    let mut raised: Vec<Concern> = Vec::new();
    let mut raise = |alerts: &[Alert], target: Option<&String>| {
        for Alert { key, text } in alerts {
            match raised.iter_mut().find(|earlier| earlier.key == *key && earlier.target.as_ref() == target) {
                Some(earlier) => earlier.text += &format!("\n{text}"),
                None => raised.push(Concern { target: target.cloned(), ..concern(Kind::Alert, key, text.clone()) }),
            }
        }
    };
    if receipt.targets.is_empty() {
        raise(&receipt.outcome.alerts, None);
    }
    receipt.targets.iter().for_each(|target| raise(&target.alerts, Some(&target.path)));

    if let Some(error) = receipt.error.as_ref().filter(|_| !was_only_blind(receipt)) {
        let last_words = receipt.outcome.output.lines().rfind(|line| !line.trim().is_empty());
        let (kind, more) = match last_words {
            _ if receipt.status == Status::Waiting => (Kind::Waiting, error.hint.clone()),
            Some(line) => (Kind::Failure, format!("its last line was: {}", page::gist(line))),
            None => (Kind::Failure, error.hint.clone()),
        };
        raised.push(concern(kind, "run", format!("{error}; {more}")));
    }
    raised
}

/// Whether all that failed in a run said that it could not see, and then ended by itself.
fn was_only_blind(run: &Receipt) -> bool {
    let is_blind = |code, alerts: &[Alert]| code == Some(1) && alerts.iter().any(|alert| alert.key == BLIND);
    let mut failed = run.targets.iter().filter(|target| target.status > Status::Alert);
    is_blind(run.outcome.status, &run.outcome.alerts) && failed.all(|target| is_blind(target.exit_code, &target.alerts))
}
