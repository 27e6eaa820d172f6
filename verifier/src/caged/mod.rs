//! Everything between "this program may do this" and "here is what happened".
//!
//! [`View::resolve`] lays a grant over the host as it is now, and changes nothing. [`run`] builds a cage from that view,
//! answers the program's asks and requests from outside, and returns an [`Outcome`] for the receipt.

mod accounts;
mod admitted;
mod calls;
mod covers;
mod declared;
mod desk;
mod fences;
mod job;
mod outcome;
mod output;
mod outside;
mod plan;
mod prepare;
mod target;
mod view;

use std::path::Path;
use std::sync::mpsc;
use std::thread;

use aromba_cage::{Cage, Ending, Stream};
use aromba_catalog::network::Network;
use aromba_catalog::redact::redact;
use aromba_catalog::{Error, Result};
use aromba_io::PathContext;

pub use admitted::Place;
pub use declared::expand;
pub use fences::hard_links_are_protected;
pub use job::{Job, Program, SEARCH_PATH, programs_of};
pub use outcome::{Alert, Call, End, Hidden, Identity, Outcome, Why, layer_names};
pub use outside::ask_host;
pub use plan::{identity, network};
pub use prepare::HOME_IN_STATE;
pub use target::{Target, targets};
pub use view::{Sight, View};

use crate::store::room::Gauge;
use crate::worker::HostProxy;
use calls::{Inbox, Spoken};
use desk::Desk;
use output::Capture;

/// Runs a program in a cage, until none of its processes is left. After an error it has not run, or was stopped.
pub fn run(job: Job) -> Result<Outcome> {
    let identity = plan::identity(job.grant, job.view.target.as_ref());
    prepare::folders(&job, identity)?;
    let mut cage = aromba_cage::start(&plan::plan(&job, identity)?).map_err(cage_error)?;
    let proxy = match (cage.listener.take(), &job.grant.network) {
        (Some(listener), Network::Hosts(hosts)) => Some(HostProxy::start(listener, hosts)?),
        _ => None,
    };

    let secrets: Vec<String> = job.secrets.values().map(|secret| String::from_utf8_lossy(secret).into()).collect();
    let mut outcome = Outcome::new(identity, cage.layers, job.view);
    let mut captures = [(); 2].map(|()| Capture::new(job.output_cap));
    let mut inbox = Inbox::default();
    let desk = Desk { grant: job.grant, params: job.params, secrets: &secrets };
    let state = if let Program::Chore { state, .. } = job.program { Some(Gauge::of(state)) } else { None };
    let (ending, calls) = serve(cage, &desk, state, |stream, bytes| match stream {
        Stream::Inbox => inbox.receive(bytes),
        Stream::Stdout | Stream::Stderr => {
            captures[usize::from(stream == Stream::Stderr)].receive(bytes);
            Vec::new()
        }
    })?;

    let [(output, output_cut), (errors, errors_cut)] = captures.map(|capture| capture.finish(&secrets));
    (outcome.output, outcome.errors, outcome.cut) = (output, errors, output_cut || errors_cut);
    outcome.end_with(ending, job.timeout);
    outcome.record(calls);
    match proxy.map_or(Ok(Vec::new()), HostProxy::finish) {
        Ok(refused) => outcome.refused_hosts = refused.iter().map(|host| redact(host, &secrets)).collect(),
        Err(error) => outcome.notes.push(error.message),
    }
    inbox.finish(&secrets, &mut outcome);
    Ok(outcome)
}

/// Waits for the cage. The calls that `sink` finds in its streams are answered meanwhile, one at a time.
fn serve(
    cage: Cage,
    desk: &Desk,
    mut state: Option<Gauge>,
    mut sink: impl FnMut(Stream, &[u8]) -> Vec<Spoken>,
) -> Result<(Ending, Vec<(calls::Verb, Call)>)> {
    let (queue, queued) = mpsc::channel();
    let wait = move |cage: Cage| {
        cage.wait_unless(
            move |stream, bytes| sink(stream, bytes).into_iter().for_each(|call| drop(queue.send(call))),
            || state.as_mut().is_some_and(Gauge::has_overflowed),
        )
    };
    if !plan::awaits_replies(desk.grant) {
        // Every call will be refused, and no caller waits to hear it: no thread is needed.
        let ending = wait(cage).map_err(cage_error)?;
        return Ok((ending, desk.answer_all(queued, None)));
    }
    let replies = cage.open_folder(Path::new(plan::REPLIES)).map_err(cage_error)?;
    let (cage_gone, cage_stands) = std::io::pipe().at("make a pipe for", plan::REPLIES)?;
    thread::scope(|scope| {
        let answering = scope.spawn(move || desk.answer_all(queued, Some(desk::Line { replies, cage_gone })));
        let ending = wait(cage);
        drop(cage_stands);
        let calls = answering.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((ending.map_err(cage_error)?, calls))
    })
}

fn cage_error(error: aromba_cage::Error) -> Error {
    if error.step.starts_with("execute") {
        let hint = "check that its `#!` line names a program that this server has in /usr or /bin";
        return Error::new("cannot-execute", error.to_string(), hint);
    }
    Error::new("no-cage", format!("the cage {error}"), "`aromba-verify doctor` says what this host must allow")
}
