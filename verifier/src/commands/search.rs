//! `search`, in the index of the last refresh.

use aromba_catalog::Result;
use aromba_catalog::error::Exit;
use aromba_catalog::trust::Release;
use aromba_io::terminal::{self, BOLD, DIM, GREEN, PLAIN, YELLOW};
use serde_json::json;

use super::Context;
use crate::browse;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify search backup postgres")]
pub struct Args {
    /// Words that must all appear in a skill's name, kind, description, tags or chores
    words: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let index = browse::stored_index(&context.store)?;
    let found = browse::find(&index, &args.words);
    if found.is_empty() {
        terminal::say("No skill matches.");
    }

    let installed = context.store.installed_names()?;
    let is_installed = |release: &Release| installed.iter().any(|name| name == release.listing.name());
    let is_revoked = |release: &Release| release.revocation(index.revoked()).is_some();
    let summary = |release: &Release| {
        let manifest = &release.listing.manifest;
        json!({
            "name": manifest.name, "version": manifest.version, "kind": manifest.kind, "description": manifest.description,
            "weight": manifest.weight, "needs_pin": release.listing.needs_pin(), "community": release.listing.community,
            "yanked": release.yanked, "revoked": is_revoked(release), "installed": is_installed(release),
        })
    };
    let row = |release: &Release| {
        let (listing, manifest) = (&release.listing, &release.listing.manifest);
        let marks = [
            (listing.needs_pin(), "PIN"),
            (listing.community, "community"),
            (release.yanked.is_some(), "yanked"),
            (is_revoked(release), "revoked"),
        ];
        vec![
            (BOLD, manifest.name.clone()),
            (DIM, manifest.version.to_string()),
            (DIM, manifest.kind.to_string()),
            (
                YELLOW,
                marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| *mark).collect::<Vec<_>>().join(", "),
            ),
            (GREEN, if is_installed(release) { "installed" } else { "" }.into()),
            (PLAIN, manifest.description.clone()),
        ]
    };
    let skills: Vec<_> = if context.json { found.iter().map(summary).collect() } else { Vec::new() };
    context.answer(&json!({ "skills": skills }), |page| {
        page.table(0, &found.iter().map(row).collect::<Vec<_>>());
    })
}
