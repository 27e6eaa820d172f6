#![no_main]

#[path = "../../publisher/src/formats/frontmatter.rs"]
mod frontmatter;
#[path = "../../publisher/src/formats/notes.rs"]
mod notes;

use frontmatter::Frontmatter;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let notes = &mut notes::Notes::default();
    if let Ok((mut found, _)) = Frontmatter::split(input, notes) {
        for key in ["name", "description", "metadata.version"] {
            found.take_text(key, notes);
        }
    }
    // Any text that is exported reads back as itself.
    let page = frontmatter::join(&[format!("description: {}", frontmatter::quote(input))], "Body");
    assert_eq!(Frontmatter::split(&page, notes).unwrap().0.take("description"), Some(input.into()));
});
