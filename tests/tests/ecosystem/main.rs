//! Other skill formats, assistants, fleets and the release job, with clients that we did not write.

mod clients;
mod export;
mod import;
mod import_motoko;
mod schema;
mod suspect;
mod well_known;
