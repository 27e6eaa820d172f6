//! Other skill formats, assistants, fleets and the release job, with clients that we did not write.

mod ansible;
mod checkout;
mod clients;
mod demo;
mod export;
mod import;
mod import_motoko;
mod import_tree;
mod mcp;
mod packages;
mod release;
mod release_s3;
mod schema;
mod suspect;
mod well_known;
