//! The way out of a cage: an HTTP proxy to the chore's named hosts, and to no others.

use std::collections::BTreeSet;
use std::io::{self, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Scope};

use aromba_catalog::network::Host;
use aromba_catalog::{Result, limits, text};
use aromba_io::PathContext;
use aromba_verify::worker::wire::{Frame, Notice};

use crate::{http, reach};

struct Proxy<'a> {
    listener: &'a TcpListener,
    hosts: &'a [Host],
    refused: Mutex<BTreeSet<String>>,
    threads: AtomicUsize,
}

pub fn serve(listener: &TcpListener, hosts: &[Host]) -> Result<()> {
    listener.set_nonblocking(false).at("listen on", "the cage's socket")?;
    let proxy = Proxy { listener, hosts, refused: Mutex::default(), threads: AtomicUsize::new(1) };
    thread::scope(|scope| proxy.accept(scope))
}

impl Proxy<'_> {
    /// Each connection adds a thread, up to the limit. Past it, connections wait their turn in the socket's queue.
    fn accept<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) -> Result<()> {
        loop {
            let client = match self.listener.accept() {
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
                other => other.at("accept on", "the cage's socket")?.0,
            };
            if self.threads.fetch_add(1, Ordering::Relaxed) < limits::PROXY_CONNECTIONS {
                scope.spawn(|| self.accept(scope));
            }
            // A connection that breaks is its client's to report.
            let _ = self.serve_one(&client);
        }
    }

    fn serve_one(&self, client: &TcpStream) -> io::Result<()> {
        let mut from_client = BufReader::new(client);
        let Some(wish) = http::parse_wish(&http::read_head(&mut from_client)?) else {
            return answer(client, "400 Bad Request", "this is a proxy for http:// addresses and CONNECT");
        };
        let target = format!("{}:{}", wish.name, wish.port);
        let server = match reach::addresses(self.hosts, &wish.name, wish.port) {
            Ok(addresses) if addresses.is_empty() => return self.refuse(client, target),
            addresses => addresses.and_then(|addresses| connect(&addresses)),
        };
        let server = match server {
            Ok(server) => server,
            Err(error) => return answer(client, "502 Bad Gateway", &format!("cannot reach {target}: {error}")),
        };
        client.set_nodelay(true).and(server.set_nodelay(true))?;
        match &wish.head {
            Some(head) => (&server).write_all(head)?,
            None => (&*client).write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?,
        }
        thread::scope(|scope| {
            scope.spawn(|| {
                let sent = io::copy(&mut from_client, &mut &server);
                server.shutdown(if sent.is_ok() { Shutdown::Write } else { Shutdown::Both })
            });
            let relayed = relay_answer(&server, client, wish.head.is_some());
            // Wakes the other direction too.
            let _ = (client.shutdown(Shutdown::Both), server.shutdown(Shutdown::Both));
            relayed
        })
    }

    /// The verifier hears of it before the chore does, so that the receipt misses none.
    fn refuse(&self, client: &TcpStream, target: String) -> io::Result<()> {
        let mut refused = self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        if refused.len() < limits::REFUSED_HOSTS && refused.insert(target.clone()) {
            crate::tell(Frame::Notice(Notice::Refused(target.clone())));
        }
        drop(refused);
        let hosts = text::list(self.hosts);
        let reason = format!("{target} is refused: this skill may reach {hosts}, and no private address but those");
        answer(client, "403 Forbidden", &reason)
    }
}

fn connect(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let mut connection = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in addresses {
        connection = connection.or_else(|_| TcpStream::connect_timeout(address, limits::TRANSFER_SILENCE));
    }
    connection
}

fn relay_answer(server: &TcpStream, mut client: &TcpStream, mut expects_head: bool) -> io::Result<()> {
    let mut from_server = BufReader::new(server);
    while expects_head {
        let head = http::read_head(&mut from_server).ok().and_then(|head| http::rewrite_response(&head));
        let Some((head, is_interim)) = head else {
            return answer(client, "502 Bad Gateway", "the host did not answer in HTTP");
        };
        client.write_all(&head)?;
        expects_head = is_interim;
    }
    io::copy(&mut from_server, &mut client).map(drop)
}

fn answer(mut client: &TcpStream, status: &str, reason: &str) -> io::Result<()> {
    let body = format!("aromba: {reason}\n");
    let head = format!("Content-Type: text/plain\r\nContent-Length: {}\r\nConnection: close", body.len());
    client.write_all(format!("HTTP/1.1 {status}\r\n{head}\r\n\r\n{body}").as_bytes())
}
