//! Text from a skill stays text.

use aromba_tests::{Draft, World};

use crate::catalogs::{MARKUP, varied};
use crate::html::Page;

#[test]
fn markup_in_any_field_makes_no_element_and_no_attribute() {
    let world = varied();
    for page in Page::all(&world).into_iter().chain([Page::of(&world, "feed.xml")]) {
        for tag in page.tags().filter(|tag| !tag.starts_with("script defer src=")) {
            let outside_quotes: String = tag.split('"').step_by(2).collect();
            let is_live = ["script", "img", "iframe"].iter().any(|name| tag.starts_with(name));
            assert!(!is_live && !outside_quotes.contains(" on"), "{} has <{tag}>", page.path);
        }
    }
    let page = Page::of(&world, "hostile/index.html");
    for id in ["chores", "tools", "secrets", "documents", "source"] {
        page.section(id).says(&[MARKUP]);
    }
    Page::of(&world, "trust/index.html").section("revocations").says(&[MARKUP]);
}

#[test]
fn markdown_keeps_only_links_to_the_web_or_into_the_skill() {
    let world = varied();
    let hostile = Page::of(&world, "hostile/index.html").section("documents");
    assert_eq!(hostile.attributes("href"), ["#README.md", "https://other.invalid/%22onclick=%22alert(1)"]);
    hostile.says(&["one two three", "a remote picture", "<iframe src="]);

    let ship = Page::of(&world, "ship/index.html").section("documents");
    assert_eq!(ship.attributes("href"), ["#README.md", "#chores/deploy.sh", "#README.md/limits"]);
}

#[test]
fn characters_that_hide_or_reorder_code_are_named() {
    let page = Page::of(&varied(), "hostile/index.html");
    page.section("source").says(&["aU+202EbU+200BcU+001B"]);
    assert!(!page.html.contains(['\u{202e}', '\u{200b}', '\u{1b}']));
}

#[test]
fn a_file_name_with_markup_is_never_published() {
    let world = World::with_keys();
    world.add(&Draft::knowledge("guide", "\"><img src=x>", "# Text"));
    world.build(&[]).exits(1).says("stray-file");
    assert!(!world.path("catalog/guide").exists());
}

#[test]
fn the_address_in_a_command_is_one_inert_word() {
    let world = World::with_keys();
    world.add(&Draft::simple("one"));
    world.build(&["--base-url", "https://skills.invalid/a;b$(c)'d"]).ok();
    Page::of(&world, "index.html").says(&["init https://skills.invalid/a%3Bb%24%28c%29%27d/ --trust"]);
}
