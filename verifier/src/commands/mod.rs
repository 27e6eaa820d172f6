//! One module for each command, or for a few that belong together.

pub mod call;
pub mod chore;
pub mod config;
pub mod doctor;
pub mod explain;
pub mod fleet;
pub mod init;
pub mod install;
pub mod lifecycle;
pub mod list;
pub mod notify;
pub mod pin;
pub mod receipts;
pub mod refresh;
pub mod run;
pub mod runbook;
pub mod search;
pub mod secret;
pub mod show;
pub mod status;
pub mod suggest;
pub mod undo;
pub mod update;
pub mod verify;

use aromba_catalog::Result;
use aromba_catalog::error::Exit;
use aromba_io::terminal::{self, Page};
use serde::Serialize;

use crate::store::Store;

/// What every command is given.
pub struct Context {
    pub store: Store,
    pub json: bool,
    pub aromba_version: Option<String>,
}

impl Context {
    /// Ends a command whose answer is data: as JSON, or as the page that `render` makes.
    pub fn answer(&self, data: &impl Serialize, render: impl FnOnce(&mut Page)) -> Result<Exit> {
        if self.json {
            terminal::print_json(data);
        } else {
            let mut page = Page::default();
            render(&mut page);
            page.print();
        }
        Ok(Exit::Done)
    }

    /// Ends a command that has already told the person what it did.
    pub fn done(&self, data: &impl Serialize) -> Result<Exit> {
        self.answer(data, |_| {})
    }
}
