//! What a test needs beyond Rust.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Ends the test early unless each need is met: `"root"`, a program's name, or an absolute path.
/// It says so aloud, and fails when `CI` is set.
#[macro_export]
macro_rules! require {
    ($($need:expr),+ $(,)?) => {
        if !$crate::has(&[$(::std::convert::AsRef::<::std::path::Path>::as_ref(&$need)),+]) {
            return;
        }
    };
}

pub fn has(needs: &[&Path]) -> bool {
    let is_met =
        |need: &Path| if need == "root" { rustix::process::geteuid().is_root() } else { program(need).is_some() };
    let Some(need) = needs.iter().find(|need| !is_met(need)) else { return true };
    let message = format!("{} needs {}", std::thread::current().name().unwrap_or("a test"), need.display());
    assert!(env::var_os("CI").is_none(), "{message}");
    // Written past the test runner, which would swallow `eprintln!`.
    std::io::stderr().write_all(format!("SKIPPED: {message}; ci/test sets it up\n").as_bytes()).unwrap();
    false
}

/// The folder in which `ci/setup.d` keeps programs and rigs that are not Debian packages.
pub fn tools() -> PathBuf {
    env::var_os("AROMBA_TEST_TOOLS").unwrap_or("/var/cache/aromba-test-tools".into()).into()
}

/// The Node that `ci/setup.d` installs. The machine's own may be too old.
pub fn node() -> PathBuf {
    tools().join("bin/node")
}

/// Where a program is: on the path, or among the system's own.
pub fn program(name: impl AsRef<Path>) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).chain(["/usr/sbin".into()]).map(|folder| folder.join(&name)).find(|found| found.exists())
}
