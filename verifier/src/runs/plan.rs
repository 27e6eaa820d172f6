//! What a run is given, and the folders that it runs for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use aromba_catalog::grant::Grant;
use aromba_catalog::params::{ParamKind, Values};
use aromba_catalog::redact::redact;
use aromba_catalog::{Error, Result};

use super::Run;
use crate::caged::{self, Place, Sight, View};
use crate::receipts::{Journal, Receipt};

/// All that depends on the owner's settings alone.
pub struct Inputs {
    pub grant: Grant,
    pub params: Values,
    pub secrets: BTreeMap<String, Vec<u8>>,
    pub environment: Vec<(String, String)>,
    toolchains: Vec<PathBuf>,
}

impl Inputs {
    pub fn gather(run: &Run) -> Result<Self> {
        let Run { store, chore, .. } = *run;
        let listing = run.skill.listing();
        let mut environment = Vec::new();
        if let Some(leader) = &chore.after {
            let last = Journal::of(store, listing.name(), leader).newest(Receipt::is_finished_run)?;
            environment.extend(last.map(|last| ("AROMBA_AFTER_STATUS".into(), last.status.to_string())));
        }
        Ok(Self {
            grant: listing.grant(chore),
            params: store.param_values(listing, chore, &run.settings.choices)?,
            secrets: store.secret_values(listing)?,
            environment,
            toolchains: store.config()?.toolchains,
        })
    }

    /// An address may hold a password.
    pub fn shown_params(&self) -> Values {
        let secrets: Vec<_> = self.secrets.values().map(|secret| String::from_utf8_lossy(secret)).collect();
        let shown = |items: &Vec<String>| items.iter().map(|item| redact(item, &secrets)).collect();
        self.params.iter().map(|(name, items)| (name.clone(), shown(items))).collect()
    }
}

/// The inputs, laid over the host as it is now.
pub struct Plan<'a> {
    pub inputs: &'a Inputs,
    /// One for each cage: one in all, or one for each folder.
    pub views: Vec<View>,
}

impl<'a> Plan<'a> {
    pub fn new(run: &Run, inputs: &'a Inputs) -> Result<Self> {
        let own_folders = run.store.own_folders();
        let whole = View::resolve(&inputs.grant, &own_folders, &inputs.toolchains)?;
        for (name, paths) in &run.settings.choices.params {
            if run.chore.params.get(name).is_some_and(|param| param.kind == ParamKind::Path) {
                paths.iter().try_for_each(|path| require_in_sight(Path::new(path), &whole))?;
            }
        }
        let Some(each) = &run.chore.each else { return Ok(Self { inputs, views: vec![whole] }) };
        let targets = caged::targets(each, &inputs.params, &whole)?;
        Ok(Self { inputs, views: targets.into_iter().map(|target| whole.narrowed_to(target)).collect() })
    }

    pub fn written(&self) -> Vec<PathBuf> {
        self.views.iter().flat_map(|view| view.write.keys().cloned()).collect()
    }

    pub fn hidden(&self) -> Vec<PathBuf> {
        self.views.iter().flat_map(|view| view.hidden.keys().cloned()).collect()
    }
}

/// What the owner named must be there, or a chore that found nothing to do would pass for one that worked.
fn require_in_sight(path: &Path, view: &View) -> Result<()> {
    let hint = "name another with `aromba-verify chore set`";
    if !path.exists() && view.write.get(path) != Some(&Place::Missing) {
        return Err(Error::new("missing-folder", format!("there is no folder or file {}", path.display()), hint));
    }
    let why = match view.sight(path)? {
        Sight::Readable(_) | Sight::Writable(_) => return Ok(()),
        Sight::Hidden(_, why) => why,
        Sight::Undeclared => caged::Why::LinkLeadsOut,
    };
    Err(Error::new("hidden-folder", format!("{} cannot be used: {why}", path.display()), hint))
}
