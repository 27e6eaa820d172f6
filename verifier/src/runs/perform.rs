//! Runs the cages of a plan, and sums them up in the receipt.

use aromba_catalog::{Error, Result, limits};

use super::Run;
use super::plan::Plan;
use super::state::{self, State};
use crate::caged::{self, End, Job, Outcome, Program, View};
use crate::receipts::{Receipt, Status, TargetRun};

/// What each folder may print even when those before it have used up the receipt.
const LEAST_OUTPUT: usize = 1024;

/// One folder's failure does not keep the others from their turn.
pub fn all(run: &Run, plan: &Plan, receipt: &mut Receipt) {
    receipt.status = Status::Ok;
    if plan.views.is_empty() {
        receipt.outcome.status = Some(0);
        receipt.outcome.notes.push("there was no folder to run it for".into());
    }
    for view in &plan.views {
        let room = limits::CHORE_OUTPUT.saturating_sub(receipt.outcome.output.len()).max(LEAST_OUTPUT);
        let (outcome, error) = match one(run, plan, view, room) {
            Ok((outcome, state_fault)) => {
                let error = failure(&outcome, &receipt.address()).or(state_fault);
                (outcome, error)
            }
            Err(error) => (Outcome::default(), Some(error)),
        };
        let status = if error.is_some() { Status::Failed } else { Status::of(&outcome) };
        let path = view.target.as_ref().map(|target| target.folder.display().to_string());
        if let Some(path) = path.clone() {
            let (exit_code, identity, alerts) = (outcome.status, outcome.identity.clone(), outcome.alerts.clone());
            receipt.targets.push(TargetRun { path, status, exit_code, identity, alerts });
        }
        let heading = path.as_deref().filter(|_| plan.views.len() > 1);
        add(&mut receipt.outcome, outcome, heading, receipt.error.is_none());
        receipt.status = receipt.status.max(status);
        if let Some(error) = error {
            receipt.stop(path.into_iter().fold(error, Error::about));
        }
    }
    if run.chore.each.is_some() {
        state::sweep(run, &plan.views);
    }
}

fn one(run: &Run, plan: &Plan, view: &View, output_cap: usize) -> Result<(Outcome, Option<Error>)> {
    let (state, inputs) = (State::of(run, view)?, plan.inputs);
    let mut outcome = caged::run(Job {
        program: Program::Chore { script: &run.chore.script(), state: &state.folder },
        files: &run.skill.files,
        grant: &inputs.grant,
        view,
        params: &inputs.params,
        environment: inputs.environment.clone(),
        secrets: &inputs.secrets,
        timeout: run.settings.choices.timeout.map_or_else(|| run.chore.time_allowed(), |timeout| timeout.0),
        output_cap,
    })?;
    let fault = state.hold_to_cap(&mut outcome.notes).err();
    Ok((outcome, fault))
}

/// The error of a program that did not exit with 0. `name` is its address.
pub fn failure(outcome: &Outcome, name: &str) -> Option<Error> {
    let (code, hint) = match outcome.end.unwrap_or(End::Exited) {
        _ if outcome.succeeded() => return None,
        End::Exited => ("nonzero-exit", "what it printed may say why"),
        End::Killed => ("killed", "see whether the server ran out of memory"),
        End::TimedOut => ("timed-out", "a chore gets more time with `aromba-verify chore set SKILL/CHORE --timeout`"),
        End::TooManyProcesses => ("too-many-processes", "tell the skill's author"),
        End::TooMuchOutput => ("too-much-output", "tell the skill's author"),
        End::StateTooLarge => ("state-too-large", "free some space, or tell the skill's author"),
        End::TempFolderFull => ("temp-folder-full", "tell the skill's author"),
    };
    Some(Error::new(code, format!("{name} {}", outcome.end_in_words()), hint))
}

/// The sum ends as its first failure did.
fn add(sum: &mut Outcome, one: Outcome, heading: Option<&str>, is_all_well: bool) {
    if is_all_well {
        (sum.end, sum.status, sum.identity) = (one.end, one.status, one.identity);
    }
    if let Some(path) = heading.filter(|_| !one.output.is_empty()) {
        let gap = if sum.output.is_empty() || sum.output.ends_with('\n') { "" } else { "\n" };
        sum.output += &format!("{gap}== {path}\n");
    }
    sum.output += &one.output;
    sum.cut |= one.cut;
    sum.alerts.extend(one.alerts);
    sum.asks.extend(one.asks);
    sum.requests.extend(one.requests);
    add_new(&mut sum.refused_hosts, one.refused_hosts);
    add_new(&mut sum.layers, one.layers);
    add_new(&mut sum.hidden, one.hidden);
    add_new(&mut sum.notes, one.notes);
}

fn add_new<T: PartialEq>(sum: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !sum.contains(item));
    sum.append(&mut more);
}
