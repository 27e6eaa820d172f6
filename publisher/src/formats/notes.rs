//! What a conversion did to a skill.

use aromba_io::terminal::{BOLD, DIM, PLAIN, Page, YELLOW};
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Notes {
    pub changed: Vec<String>,
    pub left_out: Vec<String>,
    /// Files of code, which are never carried over.
    pub code_left_out: Vec<String>,
    /// The scripts without which the skill does not lint.
    pub to_write: Vec<String>,
    pub warnings: Vec<String>,
}

impl Notes {
    pub fn describe(&self, page: &mut Page) {
        let groups = [
            (DIM, "changed", &self.changed),
            (DIM, "left out", &self.left_out),
            (YELLOW, "code left out", &self.code_left_out),
            (BOLD, "to write", &self.to_write),
            (YELLOW, "warning", &self.warnings),
        ];
        for (style, label, notes) in groups {
            for note in notes {
                page.put(PLAIN, "  ").put(style, label).put(PLAIN, ": ").line(note);
            }
        }
    }
}
