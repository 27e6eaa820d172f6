//! What follows from a change to the store.

use aromba_catalog::Result;

use crate::store::Locked;

/// After `init`.
pub fn initialized(_store: &Locked) -> Result<()> {
    Ok(())
}

/// After a skill was installed, updated, enabled, disabled or removed. Calling it again does no harm.
pub fn skill_changed(_store: &Locked, _name: &str) -> Result<()> {
    Ok(())
}

/// After every attempt to refresh, good or bad.
pub fn refreshed(_store: &Locked) -> Result<()> {
    Ok(())
}
