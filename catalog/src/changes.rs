//! What differs between two versions of a skill, for `update`, `lint --against` and the site.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use crate::chore::Chore;
use crate::{Listing, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub direction: Direction,
    pub text: String,
    /// Whether it makes the update a fresh install, to which the owner must consent again.
    pub needs_consent: bool,
}

impl Change {
    /// Whether the skill can now do something that it could not, or do it with less oversight.
    pub fn widens(&self) -> bool {
        self.needs_consent && self.direction != Direction::Removed
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self.direction {
            Direction::Added => '+',
            Direction::Removed => '-',
            Direction::Changed => '~',
        };
        write!(f, "{sign} {}", self.text)
    }
}

pub fn between(old: &Listing, new: &Listing) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut compare = |facts: fn(&Listing) -> BTreeSet<String>, needs_consent| {
        let (before, after) = (facts(old), facts(new));
        let change = |direction| move |text: &String| Change { direction, text: text.clone(), needs_consent };
        changes.extend(after.difference(&before).map(change(Direction::Added)));
        changes.extend(before.difference(&after).map(change(Direction::Removed)));
    };
    compare(permissions, true);
    compare(contents, false);
    for chore in &new.chores {
        changes.extend(old.chore(&chore.name).map(|before| chore_changes(old, before, new, chore)).unwrap_or_default());
    }
    if old.manifest.capability != new.manifest.capability {
        let text = "Another program, model or arguments".into();
        changes.push(Change { direction: Direction::Changed, text, needs_consent: false });
    }
    changes
}

fn permissions(listing: &Listing) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    for statement in words::permissions(listing).into_iter().filter(|statement| statement.granted) {
        facts.extend(statement.items.is_empty().then(|| statement.text.to_string()));
        facts.extend(statement.items.iter().map(|item| format!("{}: {item}", statement.text)));
    }
    for chore in &listing.chores {
        facts.extend(chore.requests.iter().map(|request| format!("Chore {} can request: {request}", chore.name)));
    }
    facts.extend(listing.community.then(|| words::COMMUNITY.to_string()));
    facts
}

fn contents(listing: &Listing) -> BTreeSet<String> {
    let chores = listing.chores.iter().map(|chore| format!("Chore {}", chore.name));
    let tools = listing.tools.iter().map(|tool| format!("Tool {}", tool.name));
    let runbooks = listing.runbooks.iter().map(|page| format!("Runbook {page}"));
    let secrets = listing.manifest.secrets.iter().map(|secret| format!("Secret {}", secret.name));
    let needs = listing.manifest.needs.iter().map(|need| format!("Needs {}", words::need(need)));
    let members = listing.manifest.members.iter().map(|member| format!("Member {member}"));
    chores.chain(tools).chain(runbooks).chain(secrets).chain(needs).chain(members).collect()
}

fn chore_changes(old: &Listing, before: &Chore, new: &Listing, after: &Chore) -> Vec<Change> {
    let (was, is) = (before.when_in_words(), after.when_in_words());
    let narrows_otherwise = old.manifest.permissions == new.manifest.permissions
        && before.color == after.color
        && (old.grant(before) != new.grant(after) || before.each != after.each);
    let found = [
        (before.color != after.color, format!("is {}, was {}", after.color, before.color), after.color < before.color),
        (was != is, format!("runs {is}, was {was}"), false),
        (narrows_otherwise, "uses another part of the skill's permissions".into(), false),
        (before.params != after.params, "has other parameters or defaults".into(), false),
    ];
    let change = |(_, what, needs_consent)| Change {
        direction: Direction::Changed,
        text: format!("Chore {} {what}", after.name),
        needs_consent,
    };
    found.into_iter().filter(|(differs, _, _)| *differs).map(change).collect()
}
