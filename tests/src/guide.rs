//! Runs the commands of a guide, so that it cannot drift from the programs.

use std::{env, fs};

use crate::{Ran, World, binary, project, run};

/// The text of each code block of a Markdown file that is marked with exactly this language.
pub fn code_blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(project().join(page)).unwrap();
    let blocks = text.split("\n```").skip(1).step_by(2);
    let blocks = Vec::from_iter(blocks.filter_map(|block| block.strip_prefix(&format!("{language}\n"))));
    assert!(!blocks.is_empty(), "{page} has no {language} block");
    blocks.into_iter().map(|block| format!("{block}\n")).collect()
}

impl World {
    /// Runs a page's `sh` blocks in order, as one script that stops at the first failure, with our programs on the
    /// path. Each of `stand_ins` replaces a text of the page, such as an address, with the test's own.
    /// A page marks what a test cannot run as `shell`.
    pub fn follow(&self, page: &str, stand_ins: &[(&str, &str)]) -> Ran {
        let script = code_blocks(page, "sh").concat();
        let script = stand_ins.iter().fold(script, |script, (written, used)| {
            assert!(script.contains(written), "{page} no longer says {written}");
            script.replace(written, used)
        });
        let programs = binary("aromba-publish").with_file_name("");
        let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
        fs::create_dir_all(self.path("home")).unwrap();
        run(self.command("sh").args(["-eux", "-c", &script]).env("PATH", path))
    }
}

/// A file of the project must have this text. With `UPDATE_SNAPSHOTS` set, it is written, for you to review.
#[track_caller]
pub fn expect_file(relative: &str, text: &str) {
    let path = project().join(relative);
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(&path, text).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == text,
        "{relative} is out of date; UPDATE_SNAPSHOTS=1 makes it:\n{text}"
    );
}
