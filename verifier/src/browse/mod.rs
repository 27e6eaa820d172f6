//! Looks through the index of the last refresh, for the owner and for assistants. It changes nothing.

mod describe;
mod search;

use aromba_catalog::Result;
use aromba_catalog::trust::VerifiedIndex;
use aromba_io::terminal;
use jiff::Timestamp;

use crate::store::Store;
pub use describe::describe;
pub use search::find;

/// The index of the last refresh, with a warning if it has run out.
pub fn stored_index(store: &Store) -> Result<VerifiedIndex> {
    let index = store.index()?;
    if let Err(stale) = index.require_fresh(Timestamp::now()) {
        terminal::warn(format_args!("{stale}; run `aromba-verify refresh`"));
    }
    Ok(index)
}
