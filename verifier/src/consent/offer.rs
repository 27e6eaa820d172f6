//! The offer: all that a skill is and may do, as `show` and `install` print it.

use aromba_catalog::changes::{Change, Direction};
use aromba_catalog::manifest::Weight;
use aromba_catalog::words::{self, Statement};
use aromba_catalog::{Digest, Listing, text};
use aromba_io::terminal::{BOLD, DIM, PLAIN, Page, RED, Row, YELLOW, color_cell};

pub fn skill(listing: &Listing, sha256: Digest) -> Page {
    let manifest = &listing.manifest;
    let mut page = title(listing, manifest.weight);
    if listing.community {
        page.put(YELLOW, words::COMMUNITY).end();
    }
    permissions(&mut page, &words::permissions(listing));

    let chores = listing.chores.iter().map(|chore| {
        let color = color_cell(chore.color);
        vec![(BOLD, chore.name.clone()), color, (PLAIN, chore.when_in_words()), (PLAIN, chore.summary.clone())]
    });
    section(&mut page, "Chores (each starts off)", chores);
    let described = |name: &str, about: &str| vec![(BOLD, name.to_string()), (PLAIN, about.to_string())];
    section(&mut page, "Tools", listing.tools.iter().map(|tool| described(&tool.name, &tool.schema.description)));
    section(&mut page, "Runbooks", listing.runbooks.iter().map(|name| described(name, "")));
    let secrets = manifest.secrets.iter().map(|secret| {
        described(&secret.name, &format!("{}{}", secret.about, if secret.optional { " (optional)" } else { "" }))
    });
    section(&mut page, "Secrets", secrets);

    let capability = manifest.capability.as_ref();
    let model = |url: &String| format!("{url} ({})", text::megabytes(capability.map_or(0.0, |one| one.model_mb)));
    let needs = manifest.needs.iter().map(|need| words::need(need));
    facts(
        &mut page,
        &[
            ("Program", capability.map(|one| one.binary.clone()).unwrap_or_default()),
            ("Model", capability.and_then(|one| one.model.as_ref()).map(model).unwrap_or_default()),
            ("Needs", text::list([format!("Aromba {} or later", manifest.min_aromba)].into_iter().chain(needs))),
            ("Suggested when", manifest.suggest.when.iter().map(words::evidence).collect::<Vec<_>>().join(", or ")),
            ("Consent", if listing.needs_pin() { "the PIN" } else { "a yes, no PIN" }.into()),
            ("Digest", sha256.to_string()),
        ],
    );
    page
}

pub fn title(listing: &Listing, weight: Weight) -> Page {
    let mut page = Page::default();
    let (disk, memory) = (text::megabytes(weight.disk_mb), text::megabytes(weight.ram_mb));
    page.put(BOLD, listing)
        .put(DIM, format_args!("  {}, {disk} of disk, {memory} of memory", listing.manifest.kind))
        .end();
    page.line(&listing.manifest.description);
    page
}

pub fn permissions(page: &mut Page, statements: &[Statement]) {
    page.end().put(BOLD, "Permissions").end();
    for statement in statements {
        let colon = if statement.items.is_empty() { "" } else { ":" };
        page.put(if statement.granted { PLAIN } else { DIM }, format_args!("  {}{colon}", statement.text));
        page.put(YELLOW, if statement.needs_pin { "  [PIN]" } else { "" }).end();
        for item in &statement.items {
            page.line(format_args!("      {item}"));
        }
    }
}

pub fn section(page: &mut Page, heading: &str, rows: impl Iterator<Item = Row>) {
    let rows: Vec<_> = rows.collect();
    if !rows.is_empty() {
        page.end().put(BOLD, heading).end().table(2, &rows);
    }
}

/// Labelled values. An empty one is left out.
pub fn facts(page: &mut Page, facts: &[(&str, String)]) {
    let stated = facts.iter().filter(|(_, value)| !value.is_empty());
    page.end().table(
        0,
        &stated.map(|(label, value)| vec![(DIM, label.to_string()), (PLAIN, value.clone())]).collect::<Vec<_>>(),
    );
}

/// What an update changes.
pub fn difference(page: &mut Page, before: &Listing, changes: &[Change]) {
    page.put(BOLD, format_args!("Since {before}")).end();
    if !changes.iter().any(|change| change.needs_consent) {
        page.line("  The same permissions");
    }
    for change in changes {
        let style = match change.direction {
            _ if change.widens() => RED,
            Direction::Removed => DIM,
            _ => PLAIN,
        };
        page.put(style, format_args!("  {change}")).end();
    }
}
