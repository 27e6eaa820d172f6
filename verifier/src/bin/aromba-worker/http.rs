//! The little of HTTP/1.1 that a proxy must understand: the heads of messages.

use std::io::{self, BufRead, Read};

use aromba_catalog::limits;
use httparse::{EMPTY_HEADER, Header};

const MOST_HEADERS: usize = 200;

/// What a client asks of the proxy.
pub struct Wish {
    pub name: String,
    pub port: u16,
    /// The head to send on. A CONNECT has none.
    pub head: Option<Vec<u8>>,
}

/// Reads up to and with the blank line.
pub fn read_head(stream: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let (mut head, mut stream) = (Vec::new(), stream.take(limits::HTTP_HEAD.bytes));
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if stream.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

pub fn parse_wish(head: &[u8]) -> Option<Wish> {
    let mut headers = [EMPTY_HEADER; MOST_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(head).ok()?.is_complete().then_some(())?;
    let (method, target) = (request.method?, request.path?);
    if method == "CONNECT" {
        let (name, port) = split_authority(target, 443)?;
        return Some(Wish { name, port, head: None });
    }
    let rest = target.strip_prefix("http://")?;
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let (name, port) = split_authority(authority, 80)?;
    let slash = if path.starts_with('/') { "" } else { "/" };
    // The Host is the one that was judged, or another site at the same address could be reached.
    let opening = format!("{method} {slash}{path} HTTP/1.{}\r\nHost: {authority}\r\n", request.version?);
    Some(Wish { name, port, head: Some(closing_head(opening.as_bytes(), request.headers)) })
}

/// A response's head as the client is to get it, and whether the final one is still to come.
pub fn rewrite_response(head: &[u8]) -> Option<(Vec<u8>, bool)> {
    let mut headers = [EMPTY_HEADER; MOST_HEADERS];
    let mut response = httparse::Response::new(&mut headers);
    response.parse(head).ok()?.is_complete().then_some(())?;
    if response.code? < 200 {
        return Some((head.into(), true));
    }
    let status_line = head.split_inclusive(|byte| *byte == b'\n').next()?;
    Some((closing_head(status_line, response.headers), false))
}

/// Each connection carries one request, so that a client cannot send what is meant for one host to another.
fn closing_head(opening: &[u8], headers: &[Header]) -> Vec<u8> {
    let own = ["host", "connection", "keep-alive", "proxy-connection", "proxy-authorization"];
    let mut head = opening.to_vec();
    for header in headers.iter().filter(|header| !own.iter().any(|name| header.name.eq_ignore_ascii_case(name))) {
        head.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
    }
    head.extend(b"Connection: close\r\n\r\n");
    head
}

fn split_authority(authority: &str, default_port: u16) -> Option<(String, u16)> {
    let (name, port) = match authority.rsplit_once(':') {
        Some((name, port)) if !port.ends_with(']') => (name, port.parse().ok()?),
        _ => (authority, default_port),
    };
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:[]".contains(&byte));
    (is_plain && (1..=253).contains(&name.len())).then(|| (name.into(), port))
}
