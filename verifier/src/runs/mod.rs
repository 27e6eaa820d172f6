//! A chore's run, from its approval to its receipt; its undoing; and the calls of tools and capabilities.

pub mod calls;
mod concerns;
pub mod locks;
mod perform;
mod plan;
mod state;
pub mod undo;

use std::path::Path;

use aromba_catalog::chore::{Chore, Color};
use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result};
use aromba_io::terminal;

use crate::alerts::outbox::Posted;
use crate::chores::{Settings, Standing};
use crate::consent::pin;
use crate::receipts::{Receipt, Status, Trigger};
use crate::snapshot::{Scope, Taken};
use crate::store::{Loaded, Store};
use locks::RunLocks;
use plan::Plan;

/// One run that is wanted.
pub struct Run<'a> {
    pub store: &'a Store,
    pub skill: &'a Loaded,
    pub chore: &'a Chore,
    pub settings: Settings,
    pub trigger: Trigger,
    /// Whether the owner has said yes already.
    pub approve: bool,
    pub pin_file: Option<&'a Path>,
    /// Whether questions may be put to a person at the terminal.
    pub may_ask: bool,
}

/// The notices are still to be delivered.
pub struct Ended {
    pub receipt: Receipt,
    pub posted: Posted,
}

impl Run<'_> {
    /// After an error nothing has run, and nothing is stored.
    pub fn go(&self) -> Result<Ended> {
        let (store, record) = (self.store, &self.skill.record);
        let inputs = match plan::Inputs::gather(self) {
            Err(error) if self.trigger == Trigger::Hand => return Err(error),
            gathered => gathered,
        };
        let planned = || inputs.as_ref().map_err(Error::clone).and_then(|inputs| Plan::new(self, inputs));
        let mut plan = planned();
        let approval = plan.as_ref().map_err(Error::clone).and_then(|_| self.approval());

        let written = |plan: &Result<Plan>| plan.iter().filter(|_| approval.is_ok()).flat_map(Plan::written).collect();
        let locks = loop {
            let paths: Vec<_> = written(&plan);
            let locks = RunLocks::wait(store, &record.listing.address(self.chore), &paths)?;
            if !locks.had_to_wait {
                break locks;
            }
            // The wait may have been long.
            plan = self.require_still_installed().and_then(|()| planned());
            if written(&plan) == paths {
                break locks;
            }
        };

        let mut receipt = Receipt::of_chore(record, self.chore, self.trigger);
        receipt.params = inputs.as_ref().map(plan::Inputs::shown_params).unwrap_or_default();
        match approval.and_then(|approved| Ok((approved, plan?))) {
            Ok((approved, plan)) => {
                receipt.approved = approved;
                self.guard_and_perform(&plan, &mut receipt)?;
            }
            Err(error) => receipt.stop(error),
        }
        let ended = conclude(store, receipt);
        drop(locks);
        if ended.receipt.approved && ended.receipt.status <= Status::Alert {
            self.note_good_run().unwrap_or_else(|error| terminal::warn(error.about("the probation was not noted")));
        }
        Ok(ended)
    }

    /// Gives whether the run needed an approval, or an error if that was not given.
    fn approval(&self) -> Result<bool> {
        let standing = self.settings.standing(&self.skill.record, self.chore);
        if standing == Standing::Unattended {
            return Ok(false);
        }
        let (name, Chore { color, summary, .. }) = (self.skill.listing().address(self.chore), self.chore);
        if self.approve || (self.may_ask && terminal::confirm(format_args!("{name} is {color}: {summary}. Run it?"))) {
            return Ok(true);
        }
        let once = if self.settings.choices.on { "" } else { " --once" };
        let message = format!("{name} is {color}, and waits for your approval");
        Err(Error::new("needs-approval", message, format!("run `aromba-verify run {name}{once} --approve`"))
            .needs_consent())
    }

    fn require_still_installed(&self) -> Result<()> {
        let record = self.store.installed(self.skill.record.name())?;
        self.store.require_usable(&record)?;
        if record.sha256 == self.skill.record.sha256 {
            return Ok(());
        }
        Err(Error::new("updated-meanwhile", format!("{} came while this run waited", record.listing), "run it again"))
    }

    /// A red chore that writes gets a snapshot. Where none can be made, it runs only on the PIN.
    fn guard_and_perform(&self, plan: &Plan, receipt: &mut Receipt) -> Result<()> {
        let perform = |receipt: &mut Receipt| {
            // Should the verifier be killed, a red run has still left a trace.
            if self.chore.color == Color::Red {
                receipt.store(self.store);
            }
            perform::all(self, plan, receipt);
        };
        let written = plan.written();
        if self.chore.color != Color::Red || written.is_empty() {
            perform(receipt);
            return Ok(());
        }
        match Taken::new(self.store, receipt, &written, Scope::trees(&written, &plan.hidden())) {
            Ok(snapshot) => snapshot.around(receipt, perform),
            Err(cause) if self.has_pin_despite(&cause, receipt)? => {
                receipt.outcome.notes.push(format!("it cannot be undone, and ran on your PIN: {cause}"));
                perform(receipt);
            }
            Err(_) => {}
        }
        Ok(())
    }

    fn has_pin_despite(&self, cause: &Error, receipt: &mut Receipt) -> Result<bool> {
        let message = format!("this run could not be undone, so it needs the PIN: {cause}");
        if self.pin_file.is_none() && !self.may_ask {
            let hint = format!("run it at a terminal or with --pin-file; or {}", cause.hint);
            receipt.stop(Error { exit: Exit::NeedsConsent, ..Error::new("needs-pin", message, hint) });
            return Ok(false);
        }
        terminal::warn(message);
        pin::check(self.store, self.pin_file, &format!("run {} with no way back", receipt.address())).map(|_| true)
    }

    fn note_good_run(&self) -> Result<()> {
        let (record, store) = (&self.skill.record, self.store.lock()?);
        self.require_still_installed()?;
        let note = |settings: &mut Settings| settings.note_approved_success(record, self.chore);
        store.change_settings(record, self.chore, note).map(drop)
    }
}

/// Stores the receipt, and what follows from it for the owner.
pub fn conclude(store: &Store, mut receipt: Receipt) -> Ended {
    receipt.store(store);
    Ended { posted: concerns::review(store, &receipt), receipt }
}
