//! Receipts for a person to read.

use aromba_catalog::text;
use aromba_io::terminal::{BOLD, DIM, GREEN, PLAIN, Page, RED, Row, Style, YELLOW};
use jiff::Timestamp;

use super::{Receipt, Status, Trigger, Undid, age};
use crate::caged::Call;

/// How many left-alone files a page names. `--json` has all.
const NAMED: usize = 50;

pub fn status_cell(status: Status) -> (Style, String) {
    let style = match status {
        Status::Ok => GREEN,
        Status::Alert | Status::Waiting | Status::Unfinished => YELLOW,
        Status::Failed => RED,
    };
    (style, status.to_string())
}

/// "3 hours ago".
pub fn ago(time: Timestamp) -> String {
    let seconds = age(time).as_secs() as usize;
    let units = [(86_400, 2, "day"), (3600, 2, "hour"), (60, 1, "minute")];
    let unit = units.into_iter().find(|(each, least, _)| seconds >= each * least);
    unit.map_or("just now".into(), |(each, _, name)| format!("{} ago", text::count(seconds / each, name)))
}

/// The first line of a text, short enough for a table.
pub fn gist(text: &str) -> String {
    let line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default().trim();
    line.char_indices().nth(72).map_or_else(|| line.into(), |(end, _)| format!("{}…", &line[..end]))
}

/// One line of a list.
pub fn row(receipt: &Receipt) -> Row {
    let said = match (&receipt.undid, receipt.outcome.alerts.first(), &receipt.error) {
        (Some(undid), _, _) => format!("undid {}", undid.receipt),
        (_, Some(alert), _) => gist(&alert.text),
        (_, _, Some(error)) => gist(&error.message),
        _ => gist(&receipt.outcome.output),
    };
    let (id, when) = (receipt.id.to_string(), ago(receipt.started));
    vec![(DIM, id), (PLAIN, when), (BOLD, receipt.address()), status_cell(receipt.status), (PLAIN, said)]
}

/// The headline, what the chore printed, and then the facts.
pub fn whole(page: &mut Page, receipt: &Receipt) {
    let (style, status) = status_cell(receipt.status);
    page.put(PLAIN, if receipt.is_of_a_run() { "" } else { "undo of " });
    page.put(BOLD, receipt.address()).put(PLAIN, ": ").put(style, status);
    match receipt.duration_ms {
        _ if receipt.status > Status::Failed => page.end(),
        ms @ ..1000 => page.put(DIM, format_args!(" in {ms} ms")).end(),
        ms => page.put(DIM, format_args!(" in {:.1} s", ms as f64 / 1000.0)).end(),
    };
    if !receipt.outcome.output.trim().is_empty() {
        page.end().block(2, &receipt.outcome.output);
    }
    let mut facts = Facts::default();
    facts.add_findings(receipt);
    receipt.undid.iter().for_each(|undid| facts.add_undid(undid));
    facts.add_circumstances(receipt);
    page.end().table(2, &facts.0);
}

#[derive(Default)]
struct Facts(Vec<Row>);

impl Facts {
    fn add(&mut self, style: Style, label: &str, text: impl AsRef<str>) {
        for (at, line) in text.as_ref().lines().enumerate() {
            self.0.push(vec![(style, if at == 0 { label.into() } else { String::new() }), (PLAIN, line.into())]);
        }
    }

    fn add_findings(&mut self, receipt: &Receipt) {
        if receipt.targets.is_empty() {
            receipt.outcome.alerts.iter().for_each(|alert| self.add(YELLOW, "alert", &alert.text));
        }
        for target in &receipt.targets {
            self.add(DIM, "folder", format!("{}: {}, as {}", target.path, target.status, target.identity));
            target.alerts.iter().for_each(|alert| self.add(YELLOW, "alert", &alert.text));
        }
        if let Some(error) = &receipt.error {
            let (style, label) = if receipt.status == Status::Waiting { (YELLOW, "why") } else { (RED, "error") };
            self.add(style, label, &error.message);
            self.add(DIM, "hint", &error.hint);
        }
    }

    fn add_undid(&mut self, undid: &Undid) {
        let files = &undid.files;
        let (restored, removed) = (text::count(files.restored, "path"), files.removed);
        self.add(GREEN, "undid", format!("{}: restored {restored}, and removed {removed}", undid.receipt));
        for (style, label, all) in [(YELLOW, "left alone", &files.left_alone), (RED, "failed", &files.failed)] {
            all.iter().take(NAMED).for_each(|left| self.add(style, label, format!("{:?}: {}", left.path, left.reason)));
            if all.len() > NAMED {
                self.add(style, label, format!("{} more, which --json lists", all.len() - NAMED));
            }
        }
        undid.not_taken_back.iter().for_each(|command| self.add(YELLOW, "not taken back", command));
        undid.restarted.iter().for_each(|unit| self.add(GREEN, "restarted", unit));
    }

    fn add_calls(&mut self, label: &str, calls: &[Call]) {
        for call in calls {
            let end = match (&call.note, call.status) {
                (Some(note), _) => format!(" ({}{note})", if call.ran { "" } else { "refused: " }),
                (None, 0) => String::new(),
                (None, status) => format!(" (status {status})"),
            };
            self.add(if call.ran { DIM } else { RED }, label, text::one_line(&(call.words.join(" ") + &end)));
        }
    }

    fn add_circumstances(&mut self, receipt: &Receipt) {
        let outcome = &receipt.outcome;
        if outcome.cut {
            self.add(YELLOW, "cut", "it printed more than a receipt keeps, and the rest was dropped");
        }
        self.add_calls("asked", &outcome.asks);
        self.add_calls("requested", &outcome.requests);
        outcome.refused_hosts.iter().for_each(|host| self.add(RED, "refused host", text::one_line(host)));
        outcome.hidden.iter().for_each(|hidden| self.add(DIM, "hidden", text::one_line(&hidden.path)));
        outcome.notes.iter().for_each(|note| self.add(DIM, "note", text::one_line(note)));
        if !outcome.layers.is_empty() {
            let identity =
                if receipt.targets.is_empty() { format!("as {}; ", outcome.identity) } else { String::new() };
            self.add(DIM, "cage", identity + &outcome.layers.join(", "));
        }
        if let Some(undo) = receipt.undo.as_ref().filter(|undo| undo.changed != Some(0)) {
            let changed = undo.changed.map_or("some paths".into(), |count| text::count(count, "path"));
            let (until, id) = (undo.until.strftime("%F"), &receipt.id);
            self.add(DIM, "changed", format!("{changed}; until {until}, `aromba-verify undo {id}` takes that back"));
        }
        let how = match (receipt.trigger, receipt.approved) {
            (Trigger::Undo, _) => "an undo",
            (_, true) => "approved",
            (Trigger::Hand, _) => "by hand",
            (Trigger::Schedule, _) => "on schedule",
            (Trigger::After, _) => "after its sibling",
        };
        let Receipt { id, skill, version, color, .. } = receipt;
        self.add(DIM, "receipt", format!("{id}; {skill} {version}, {color}, {how}"));
    }
}
