//! No link is broken, and none depends on where the catalog is served.

use std::collections::{BTreeMap, BTreeSet};

use aromba_catalog::name::{RESERVED, is_name};
use aromba_tests::{World, tree};

use crate::catalogs::{long, official, varied};
use crate::html::Page;

fn assert_links_hold(world: &World) {
    let pages = Page::all(world);
    let ids: BTreeMap<&str, _> = pages.iter().map(|page| (page.path.as_str(), page.attributes("id"))).collect();
    for page in &pages {
        let own = &ids[page.path.as_str()];
        assert_eq!(BTreeSet::from_iter(own).len(), own.len(), "{} has an id twice", page.path);
        for link in [page.attributes("href"), page.attributes("src")].concat() {
            if ["https://", "http://", "mailto:", "data:"].iter().any(|scheme| link.starts_with(scheme)) {
                continue;
            }
            let (target, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = resolve(&page.path, target.split('?').next().unwrap());
            assert!(world.path("catalog").join(&path).is_file(), "{} links to {link}", page.path);
            assert!(anchor.is_empty() || ids[path.as_str()].contains(&anchor), "{} links to {link}", page.path);
        }
    }
}

fn resolve(from: &str, link: &str) -> String {
    if link.is_empty() {
        return from.into();
    }
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in link.split('/').filter(|part| *part != ".") {
        match part {
            ".." => assert!(parts.pop().is_some(), "{link} in {from} leaves the catalog"),
            "" => parts.push("index.html"),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[test]
fn every_link_leads_to_a_file_and_an_anchor_that_exist() {
    assert_links_hold(&official());
    assert_links_hold(&varied());
}

#[test]
fn the_pages_of_a_long_list_lead_to_every_skill() {
    let world = long();
    assert_links_hold(&world);
    let pages = ["index.html", "page-2.html", "page-3.html"].map(|path| Page::of(&world, path));
    let linked = pages.iter().flat_map(|page| page.attributes("href")).filter(|link| link.starts_with("./skill-"));
    assert_eq!(BTreeSet::from_iter(linked).len(), 230);
}

#[test]
fn with_a_base_url_the_sitemap_feed_and_404_page_use_it() {
    let world = official();
    let sitemap = Page::of(&world, "sitemap.xml");
    for page in Page::all(&world).iter().filter(|page| page.path != "404.html") {
        let address = format!("https://aro.mba/skills/{}", page.path.trim_end_matches("index.html"));
        assert!(sitemap.html.contains(&format!("<loc>{address}</loc>")), "{address}");
        assert!(page.html.contains(&format!("<link rel=\"canonical\" href=\"{address}\">")), "{address}");
    }
    for path in ["feed.xml", "404.html"] {
        let page = Page::of(&world, path);
        let links = page.attributes("href");
        assert!(links.iter().all(|link| link.starts_with("https://aro.mba/skills/") || *link == "data:,"), "{links:?}");
    }
}

#[test]
fn without_a_base_url_no_address_is_made_up() {
    let world = varied();
    assert!(!world.path("catalog/sitemap.xml").exists());
    assert!(Page::of(&world, "feed.xml").attributes("href").iter().all(|link| link.starts_with("./")));
    assert!(!Page::of(&world, "index.html").says(&["init CATALOG_URL/"]).html.contains("canonical"));
}

#[test]
fn no_skill_can_take_the_name_of_a_folder_of_the_site() {
    let world = varied();
    for path in tree(&world.path("catalog")).into_keys() {
        let top = path.iter().next().unwrap().to_str().unwrap();
        let is_skill = world.path("catalog").join(top).join("skill.json").exists();
        assert!(is_skill || !is_name(top) || RESERVED.contains(&top), "{top} is not reserved");
    }
}
