//! Reads the site's pages. As they escape every `<` and `"` of a text, splitting on those is enough.

use std::fs;

use aromba_tests::{World, tree};

pub struct Page {
    /// Relative to the catalog.
    pub path: String,
    pub html: String,
}

impl Page {
    pub fn of(world: &World, path: &str) -> Self {
        Self { path: path.into(), html: fs::read_to_string(world.path("catalog").join(path)).unwrap() }
    }

    pub fn all(world: &World) -> Vec<Self> {
        let paths = tree(&world.path("catalog")).into_keys().filter(|path| path.extension() == Some("html".as_ref()));
        paths.map(|path| Self::of(world, path.to_str().unwrap())).collect()
    }

    /// The element with this id, which must be a `section`.
    pub fn section(&self, id: &str) -> Self {
        let (_, rest) = self.html.split_once(&format!("<section id=\"{id}\"")).expect(id);
        Self { path: format!("{}#{id}", self.path), html: format!("<{}", rest.split("</section>").next().unwrap()) }
    }

    /// What stands between `<` and `>`.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.html.split('<').filter_map(|piece| Some(piece.split_once('>')?.0))
    }

    pub fn attributes(&self, name: &str) -> Vec<&str> {
        let opening = format!(" {name}=\"");
        self.tags().filter_map(|tag| tag.split_once(&opening)?.1.split('"').next()).collect()
    }

    pub fn text(&self) -> String {
        let text: String = self.html.split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect();
        let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
        entities.into_iter().fold(text, |text, (entity, character)| text.replace(entity, character))
    }

    /// Each of `texts` can be read on it, whatever the white space.
    #[track_caller]
    pub fn says(&self, texts: &[&str]) -> &Self {
        let squeeze = |text: &str| text.split_whitespace().collect::<String>();
        let shown = self.text();
        for text in texts {
            assert!(squeeze(&shown).contains(&squeeze(text)), "{} does not say {text:?}:\n{shown}", self.path);
        }
        self
    }
}
