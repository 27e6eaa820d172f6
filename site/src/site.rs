//! What every page needs: the templates, the catalog's address, and a way out.

use std::collections::HashMap;

use aromba_catalog::index::Entry;
use aromba_catalog::manifest::Kind;
use aromba_catalog::{Digest, Error, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use tera::{Context, Tera};

use crate::{Catalog, assets};

type Sink<'a> = &'a (dyn Fn(&str, &[u8]) -> Result<()> + Sync);

/// The address is pasted into root shells, so all that a shell could act on is encoded.
const SHELL_ACTIVE: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'%')
    .remove(b'-')
    .remove(b'.')
    .remove(b'/')
    .remove(b':')
    .remove(b'@')
    .remove(b'[')
    .remove(b']')
    .remove(b'_')
    .remove(b'~');

pub struct Site<'a> {
    pub catalog: &'a Catalog<'a>,
    /// The base URL, with one last slash.
    pub address: Option<String>,
    offered: HashMap<&'a str, &'a Entry>,
    revoked: HashMap<Digest, &'a str>,
    templates: Tera,
    sink: Sink<'a>,
}

/// Whether a version can be installed, and if not, why.
#[derive(Clone, Copy, Serialize)]
pub struct Withdrawal<'a> {
    /// "yanked" or "revoked".
    pub how: &'static str,
    pub reason: &'a str,
}

impl<'a> Site<'a> {
    pub fn new(catalog: &'a Catalog<'a>, sink: Sink<'a>) -> Self {
        let address =
            catalog.base_url.map(|url| format!("{}/", utf8_percent_encode(url.trim_end_matches('/'), SHELL_ACTIVE)));
        let mut templates = assets::templates();
        templates.global_context().extend(tera::context! {
            site_title => catalog.title,
            address => &address,
            fingerprint => &catalog.index.root().fingerprint(),
            assets_version => &assets::version(),
        });
        let offered = catalog.skills.iter().map(|skill| (skill.offered().listing.name(), &**skill.offered()));
        let revoked = catalog.index.revoked().iter().map(|one| (one.sha256, one.reason.as_str()));
        Self { catalog, address, offered: offered.collect(), revoked: revoked.collect(), templates, sink }
    }

    /// The members of a bundle that a server would install, and the names of those that it would leave out.
    pub fn members<'e>(&self, bundle: &'e Entry) -> (Vec<&'a Entry>, Vec<&'e str>) {
        let names = bundle.listing.manifest.members.iter().map(String::as_str);
        let is_installable =
            |one: &&'a Entry| one.listing.manifest.kind != Kind::Bundle && self.withdrawal(one).is_none();
        let find = |name: &str| self.offered.get(name).copied().filter(is_installable);
        (names.clone().filter_map(find).collect(), names.filter(|name| find(name).is_none()).collect())
    }

    pub fn withdrawal(&self, entry: &'a Entry) -> Option<Withdrawal<'a>> {
        let revoked = entry.package.as_ref().and_then(|package| self.revoked.get(&package.sha256));
        let yanked = || entry.yanked.as_deref().map(|reason| Withdrawal { how: "yanked", reason });
        revoked.map(|reason| Withdrawal { how: "revoked", reason }).or_else(yanked)
    }

    pub fn write(&self, path: &str, content: &str) -> Result<()> {
        (self.sink)(path, content.as_bytes())
    }

    /// Renders a template, which also gets `top`, the way up to the catalog, and `here`, the page's own address.
    pub fn write_page(&self, path: &str, template: &str, mut context: Context) -> Result<()> {
        context.insert("top", if path.contains('/') { "../" } else { "./" });
        context.insert("here", path.trim_end_matches("index.html"));
        let page = self.templates.render(template, &context).map_err(|error| {
            Error::new("site-render", format!("cannot render {path}: {error}"), "report this as a bug in Aromba")
        })?;
        self.write(path, &page)
    }
}
