//! Other systems' skills: imported leniently, exported strictly, with all that was changed or left out listed.

mod agent_skills;
pub mod export;
mod frontmatter;
pub mod import;
mod links;
mod notes;
mod output;
mod report;
pub mod well_known;
