//! One module for each kind of page. Each gathers what its template shows.

mod contents;
pub mod feed;
pub mod list;
pub mod skill;
pub mod trust;
mod versions;

use aromba_catalog::{Digest, Result, limits};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;

use crate::Skill;
use crate::assets::BASE_STYLES;
use crate::site::Site;

/// A sitemap takes only whole addresses, so without a base URL there is none.
pub fn write_sitemap(site: &Site) -> Result<()> {
    if site.address.is_none() {
        return Ok(());
    }
    let lists = (2..=list::page_count(site)).map(|number| (list::page_path(number), None));
    let skills = site.catalog.skills.iter().map(Skill::offered);
    let skills = skills.map(|entry| (format!("{}/", entry.listing.name()), entry.released.map(day)));
    let pages = [(String::new(), None), ("trust/".into(), None)].into_iter().chain(lists).chain(skills);
    let pages: Vec<_> = pages.take(limits::SITEMAP_PAGES).collect();
    site.write_page("sitemap.xml", "sitemap.xml", tera::context! { pages })
}

/// A host serves this page at any depth, where no relative address holds. So its styles are inline, allowed by hash.
pub fn write_not_found(site: &Site) -> Result<()> {
    let hash = BASE64_STANDARD.encode(Digest::of(BASE_STYLES.as_bytes()).as_bytes());
    site.write_page("404.html", "404.html", tera::context! { styles => BASE_STYLES, hash })
}

/// "2027-01-02", in UTC.
fn day(time: Timestamp) -> String {
    time.strftime("%F").to_string()
}
