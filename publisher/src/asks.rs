//! `asks`: all that a chore may have run outside its cage.

use aromba_catalog::commands::{ACTIONS, READ_ONLY, Slot, Table};
use aromba_catalog::error::Exit;
use aromba_io::terminal::{self, BOLD, DIM, PLAIN, Page};
use serde_json::{Value, json};

pub fn run(json: bool) -> Exit {
    if json {
        let rows = |table: &Table| -> Value {
            table.rows.iter().map(|row| json!({ "command": row.command, "about": row.about })).collect()
        };
        let slots: Value =
            Slot::ALL.iter().map(|(_, name, admits)| json!({ "name": name, "admits": admits })).collect();
        terminal::print_json(&json!({ "asks": rows(&READ_ONLY), "requests": rows(&ACTIONS), "arguments": slots }));
        return Exit::Done;
    }
    let mut page = Page::default();
    for (title, table) in
        [("Asks: the read-only list", READ_ONLY), ("Requests of red chores: the action table", ACTIONS)]
    {
        page.put(BOLD, title).end();
        for row in table.rows {
            page.put(PLAIN, "  ").line(row.command).put(DIM, format_args!("      {}", row.about)).end();
        }
        page.end();
    }
    let slots = Slot::ALL.iter().map(|(_, name, admits)| vec![(PLAIN, name.to_string()), (DIM, admits.to_string())]);
    page.put(BOLD, "Arguments: declare a value, or a word such as {name} for one that the chore chooses").end();
    page.table(2, &Vec::from_iter(slots)).print();
    Exit::Done
}
