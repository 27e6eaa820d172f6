//! Starts the tests in `tests/browser/`, which drive real Chromium.

use std::process::Command;

use aromba_tests::{node, project, require, run};

use crate::catalogs::{long, official, varied};

#[test]
fn the_site_works_in_chromium() {
    let folder = project().join("tests/browser");
    require!(node(), "chromium", folder.join("node_modules"));
    let (official, varied, long) = (official(), varied(), long());
    let mut node = Command::new(node());
    node.arg("site.test.js").current_dir(folder);
    node.env("OFFICIAL", official.path("catalog")).env("VARIED", varied.path("catalog"));
    run(node.env("LONG", long.path("catalog"))).ok();
}
