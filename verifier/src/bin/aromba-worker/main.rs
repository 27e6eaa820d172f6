//! The half of the verifier that has a network, and no privileges. `aromba-verify` starts it when it is needed.

mod http;
mod privileges;
mod proxy;
mod reach;

use std::fs::File;
use std::io::{self, BufRead};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::{self, ExitCode};
use std::{env, thread};

use aromba_catalog::trust::web::{Ending, Piece, Transfer};
use aromba_catalog::{Error, Result, limits};
use aromba_fetch::Client;
use aromba_io::{PathContext, files, terminal};
use aromba_verify::worker::wire::{self, Frame, Notice, Request};
use rustix::event::{PollFd, PollFlags, poll};

fn main() -> ExitCode {
    let mut arguments = env::args_os().skip(1);
    let served = match arguments.next() {
        Some(mode) if mode == wire::FETCH => fetch(arguments.next().as_deref().map(Path::new)),
        Some(mode) if mode == wire::PROXY => proxy(arguments.filter_map(|host| host.into_string().ok())),
        _ => {
            let error = Error::new("usage", "aromba-worker is not run by hand", "aromba-verify starts it when needed");
            return terminal::finish(Err(error.usage()), false);
        }
    };
    let Err(error) = served else { return ExitCode::SUCCESS };
    tell(Frame::Notice(Notice::End(Err(error))));
    ExitCode::FAILURE
}

fn fetch(ca_file: Option<&Path>) -> Result<()> {
    // Either file may be for root's eyes only.
    let mut extra_cas = ca_file.map(|path| files::read(path, limits::CA_FILE)).transpose()?;
    let system_cas = env::var_os("SSL_CERT_FILE").and_then(|path| Some((File::open(&path).ok()?, path)));
    privileges::drop_all()?;
    end_with_parent();
    if let Some((file, path)) = system_cas.filter(|(_, path)| File::open(path).is_err()) {
        let pem = files::read_open(file, path.as_ref(), limits::CA_FILE)?;
        extra_cas = Some([extra_cas.unwrap_or_default(), pem].join(&b'\n'));
    }
    let mut client = Client::new(extra_cas.as_deref())?;
    for line in io::stdin().lock().lines() {
        let ending = match serde_json::from_str(&line.at("read", "a request")?).at("read", "a request")? {
            Request::Get(get) => client.get(&get, &mut |piece| {
                tell(match piece {
                    Piece::Begin { size } => Frame::Notice(Notice::Begin { size }),
                    Piece::Bytes(bytes) => Frame::Bytes(bytes),
                });
                Ok(())
            }),
            Request::Post { url, headers, body } => {
                client.post(&url, &headers, body.into()).map(|()| Ending::Whole { etag: None, digest: None })
            }
        };
        tell(Frame::Notice(Notice::End(ending)));
    }
    Ok(())
}

fn proxy(hosts: impl Iterator<Item = String>) -> Result<()> {
    privileges::drop_all()?;
    end_with_parent();
    let listener = io::stdin().as_fd().try_clone_to_owned().at("take", "the cage's socket")?;
    proxy::serve(&listener.into(), &hosts.filter_map(|host| host.parse().ok()).collect::<Vec<_>>())
}

/// Answers the verifier. With nobody to answer, there is nothing left to do.
fn tell(frame: Frame) {
    // Past the standard library's own handle, which would search every byte for a line end.
    let output = io::stdout().as_fd().try_clone_to_owned();
    if output.and_then(|output| frame.write(&mut File::from(output))).is_err() {
        process::exit(1);
    }
}

/// The socket of answers reports a hang-up once its reader is gone, however that ended.
fn end_with_parent() {
    thread::spawn(|| {
        let _ = rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&io::stdout(), PollFlags::empty())], None));
        process::exit(1);
    });
}
