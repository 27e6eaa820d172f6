//! The site stays light.

use std::io::Write;

use aromba_catalog::limits::SITE_STYLED_SKILL;
use aromba_tests::{Draft, World};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::catalogs::official;
use crate::html::Page;

#[test]
fn the_official_list_is_under_30_kb_gzipped_with_all_that_it_loads() {
    let world = official();
    let gzipped = |path| {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        gzip.write_all(Page::of(&world, path).html.as_bytes()).unwrap();
        gzip.finish().unwrap().len()
    };
    let total: usize = ["index.html", "assets/site.css", "assets/site.js", "assets/icon.svg"].map(gzipped).iter().sum();
    assert!(total < 30_000, "{total} bytes");
}

#[test]
fn a_huge_skill_gives_a_page_of_about_its_own_size() {
    let lines = "a\n".repeat(SITE_STYLED_SKILL.bytes as usize / 2);
    let world = World::with_keys();
    world.release(&[Draft::knowledge("huge", "lines", &lines).table("weight", "disk_mb = 3")]);
    let page = Page::of(&world, "huge/index.html");
    assert!(page.html.contains(&lines) && page.html.len() < lines.len() + 20_000);
}
