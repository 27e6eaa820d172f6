//! The rules of Aromba skills and their catalog, with no I/O.
//!
//! [`check::Skill::check`] is the one judge of a skill's files, for `lint` and `install` alike. [`trust`] turns bytes
//! into verified types, and [`words`] says what a skill may do in the sentences that the terminal and the site share.

pub mod changes;
pub mod check;
pub mod chore;
pub mod commands;
pub mod digest;
pub mod error;
pub mod grant;
pub mod index;
pub mod limits;
pub mod listing;
pub mod manifest;
pub mod name;
pub mod network;
pub mod package;
pub mod params;
pub mod path;
pub mod places;
pub mod redact;
pub mod schedule;
pub mod text;
pub mod tool;
pub mod trust;
pub mod words;

pub use digest::Digest;
pub use error::{Error, Result};
pub use listing::Listing;

/// Stores a type that has `FromStr` and `Display` as its text.
macro_rules! stored_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    };
}
use stored_as_text;

/// For `skip_serializing_if`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
