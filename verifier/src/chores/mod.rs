//! What the owner has decided for each chore.

mod address;
mod oversight;
mod settings;
pub mod switching;

pub use address::Address;
pub use oversight::Standing;
pub use settings::{Choices, Settings};
