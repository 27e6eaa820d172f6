//! `list`: what is installed, and its weight against the budget.

use aromba_catalog::error::Exit;
use aromba_catalog::{Result, text};
use aromba_io::terminal::{self, BOLD, DIM, GREEN, PLAIN, RED, YELLOW};
use serde_json::json;

use super::Context;
use crate::store::Record;

pub fn run(context: &Context) -> Result<Exit> {
    let store = &context.store;
    let records = store.all_installed()?;
    let head = (!records.is_empty()).then(|| store.head()).transpose()?;
    let revocation = |record: &Record| head.as_ref()?.revocation(record);
    let (total, budget) =
        (records.iter().map(|record| store.weight_mb(record)).sum::<f64>(), store.config()?.skills_budget_mb);

    let summary = |record: &Record| {
        let manifest = &record.listing.manifest;
        json!({
            "name": manifest.name, "version": manifest.version, "kind": manifest.kind, "description": manifest.description,
            "sha256": record.sha256, "installed": record.installed, "enabled": record.enabled,
            "revoked": revocation(record).map(|revocation| &revocation.reason), "community": record.listing.community,
            "weight": { "disk_mb": store.weight_mb(record), "ram_mb": manifest.weight.ram_mb },
        })
    };
    let row = |record: &Record| {
        let standing = match revocation(record) {
            Some(revocation) => (RED, format!("revoked: {}", revocation.reason)),
            None if record.enabled => (GREEN, "enabled".into()),
            None => (YELLOW, "disabled".into()),
        };
        let (kind, weight) = (record.listing.manifest.kind.to_string(), text::megabytes(store.weight_mb(record)));
        vec![
            (BOLD, record.name().into()),
            (PLAIN, record.version().to_string()),
            (DIM, kind),
            (PLAIN, weight),
            standing,
        ]
    };
    let skills: Vec<_> = records.iter().map(summary).collect();
    context.answer(&json!({ "skills": skills, "disk_mb": total + 0.0, "budget_mb": budget }), |page| {
        if records.is_empty() {
            return terminal::say("No skill is installed. `aromba-verify suggest` says which would suit this server.");
        }
        page.table(0, &records.iter().map(row).collect::<Vec<_>>()).end();
        page.line(format_args!(
            "{}, {} of the budget of {budget} MB",
            text::count(records.len(), "skill"),
            text::megabytes(total)
        ));
    })
}
