//! The pages of installed knowledge skills.

use aromba_catalog::{Error, Result, text};
use serde::Serialize;

use crate::store::Store;

#[derive(Serialize)]
pub struct RunbookPage {
    pub name: String,
    pub text: String,
}

/// The pages of `NAME` or `NAME/PAGE`, checked against the record.
pub fn read(store: &Store, runbook: &str) -> Result<Vec<RunbookPage>> {
    let (name, wanted) = runbook.split_once('/').map_or((runbook, None), |(name, page)| (name, Some(page)));
    let loaded = store.load(name)?;
    let all = &loaded.listing().runbooks;
    let chosen =
        all.iter().filter(|page| wanted.is_none_or(|wanted| wanted.strip_suffix(".md").unwrap_or(wanted) == *page));
    let read = |page: &String| {
        let bytes = loaded.files.get(&format!("knowledge/{page}.md"))?;
        Some(RunbookPage { name: page.clone(), text: String::from_utf8_lossy(bytes).into() })
    };
    let pages: Vec<RunbookPage> = chosen.filter_map(read).collect();
    if pages.is_empty() {
        let hint = if all.is_empty() {
            "`aromba-verify card` names the runbooks".into()
        } else {
            format!("its pages are {}", text::list(all))
        };
        return Err(Error::new("unknown-runbook", format!("there is no runbook `{runbook}`"), hint));
    }
    Ok(pages)
}

pub fn joined(pages: &[RunbookPage]) -> String {
    pages.iter().map(|one| one.text.trim_end()).collect::<Vec<_>>().join("\n\n")
}
