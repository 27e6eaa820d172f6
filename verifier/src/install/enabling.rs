//! Disables and enables an installed skill.

use aromba_catalog::name::SYSTEM;
use aromba_catalog::{Error, Result};

use crate::hooks;
use crate::store::Locked;

/// Tells whether that changed anything.
pub fn set_enabled(store: &Locked, name: &str, enabled: bool) -> Result<bool> {
    let record = store.installed(name)?;
    let changed = record.enabled != enabled;
    if changed {
        if !enabled {
            require_not_system(name, "disabled")?;
        }
        store.set_enabled(record, enabled)?;
    }
    hooks::skill_changed(store, name).map(|()| changed)
}

pub fn require_not_system(name: &str, done: &str) -> Result<()> {
    if name != SYSTEM {
        return Ok(());
    }
    let hint = "turn off the chores that you do not want, with `aromba-verify chore off system/CHORE`";
    Err(Error::new("system-required", format!("every server has `{SYSTEM}`, so it cannot be {done}"), hint))
}
