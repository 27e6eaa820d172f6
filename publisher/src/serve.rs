//! `serve`: a built catalog on loopback, as a static host would serve it.

use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::thread;

use aromba_catalog::error::Exit;
use aromba_catalog::{Error, Result, index};
use aromba_io::PathContext;
use aromba_io::terminal::{self, Page};
use percent_encoding::percent_decode_str;
use serde_json::json;
use tiny_http::{Header, Method, Request, Response, ResponseBox, Server};

/// Preview a built catalog on loopback
#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-publish serve dist/catalog --port 8000")]
pub struct Args {
    /// What `build --out` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// 0 takes any that is free
    #[arg(long, default_value_t = 8000)]
    port: u16,
}

pub fn run(args: &Args, json: bool) -> Result<Exit> {
    let folder = args.folder.canonicalize().at("read", &args.folder)?;
    // Any other folder might hold secret keys, which every user of this machine could then read.
    if !folder.join(index::FILE).exists() {
        let message = format!("{} has no {}", args.folder.display(), index::FILE);
        return Err(Error::new("not-a-catalog", message, "name the folder that `build --out` wrote"));
    }
    let unusable = |cause: &dyn std::fmt::Display| {
        let message = format!("cannot listen on port {}: {cause}", args.port);
        Error::new("port-unusable", message, "choose another with --port; 0 takes any that is free")
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, args.port)).map_err(|error| unusable(&error))?;
    // Connections inherit this. Without it each answer's body waits 40 ms behind its head.
    rustix::net::sockopt::set_tcp_nodelay(&listener, true).map_err(|error| unusable(&error))?;
    let server = Server::from_listener(listener, None).map_err(|error| unusable(&error))?;
    let url = format!("http://{}/", server.server_addr());
    if json {
        terminal::print_json(&json!({ "url": url }));
    } else {
        terminal::done("Serving", format_args!("{} until Ctrl-C, at", args.folder.display()));
        Page::default().line(url).print();
    }
    thread::scope(|scope| {
        for request in server.incoming_requests() {
            let response = answer(&folder, &request);
            // A client that has gone is no fault of the server.
            scope.spawn(|| drop(request.respond(response)));
        }
    });
    Ok(Exit::Done)
}

fn answer(folder: &Path, request: &Request) -> ResponseBox {
    if !matches!(request.method(), Method::Get | Method::Head) {
        return Response::empty(405).with_header(header("Allow", "GET, HEAD")).boxed();
    }
    let target = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let within = |path: PathBuf| path.canonicalize().ok().filter(|real| real.starts_with(folder));
    let found = match within(folder.join(&*percent_decode_str(target).decode_utf8_lossy())) {
        Some(path) if path.is_dir() && !target.is_empty() && !target.ends_with('/') => {
            return Response::empty(301).with_header(header("Location", &format!("/{target}/"))).boxed();
        }
        Some(path) if path.is_dir() => within(path.join("index.html")),
        other => other,
    };
    let not_found = || Some(file(&within(folder.join("404.html"))?)?.with_status_code(404));
    found.and_then(|path| file(&path)).or_else(not_found).unwrap_or_else(|| Response::empty(404).boxed())
}

fn file(path: &Path) -> Option<ResponseBox> {
    let kind = mime_guess::from_path(path).first_or_text_plain();
    let charset = if kind.type_() == "text" { "; charset=utf-8" } else { "" };
    let response = Response::from_file(File::open(path).ok()?).with_chunked_threshold(usize::MAX);
    let response = response.with_header(header("Content-Type", &format!("{kind}{charset}")));
    Some(response.with_header(header("Cache-Control", "no-cache")).boxed())
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("a request's target is ASCII, as are our own values")
}
