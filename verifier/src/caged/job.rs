//! What to run in a cage.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use aromba_catalog::grant::Grant;
use aromba_catalog::package::Files;
use aromba_catalog::params::Values;

use super::View;

/// Where caged programs, asks and requests find the system's programs.
pub const SEARCH_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

pub struct Job<'a> {
    pub program: Program<'a>,
    /// The skill's verified files. These very bytes become `$AROMBA_SKILL`.
    pub files: &'a Files,
    pub grant: &'a Grant,
    /// The grant's paths on this host, with the `each` target if there is one.
    pub view: &'a View,
    /// They arrive as `P_NAME`, and bind the placeholders of asks and requests.
    pub params: &'a Values,
    /// Further variables, such as `T_NAME` and `AROMBA_AFTER_STATUS`.
    pub environment: Vec<(String, String)>,
    /// By name. Each is a file in `$AROMBA_SECRETS`, and is redacted from all output.
    pub secrets: &'a BTreeMap<String, Vec<u8>>,
    pub timeout: Duration,
    /// Bytes of output kept.
    pub output_cap: usize,
}

#[derive(Clone, Copy)]
pub enum Program<'a> {
    /// `script` is a path among the skill's files. `state` is made if it is missing, and given to the chore's user.
    Chore {
        script: &'a str,
        state: &'a Path,
    },
    Tool {
        script: &'a str,
    },
    /// In `args`, `{input}` and `{model}` stand for the two files.
    Capability {
        binary: &'a Path,
        model: Option<&'a Path>,
        input: &'a Path,
        args: &'a [String],
    },
}

/// The folder of a toolchain that goes on the search path.
pub fn programs_of(toolchain: &Path) -> PathBuf {
    Some(toolchain.join("bin")).filter(|bin| bin.is_dir()).unwrap_or_else(|| toolchain.into())
}
