//! What a test's web host was asked.

use std::collections::BTreeMap;
use std::io::{self, BufRead};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// As it was sent: a whole address if it was meant for a proxy.
    pub target: String,
    /// The target without host and query.
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub(super) fn read(stream: &mut impl BufRead) -> io::Result<Self> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if stream.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let mut lines = head.lines();
        let mut words = lines.next().unwrap_or_default().split(' ').map(String::from);
        let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let fields = lines.filter_map(|line| line.split_once(':'));
        let headers: BTreeMap<_, _> = fields.map(|(name, value)| (name.to_lowercase(), value.trim().into())).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length: &String| length.parse().unwrap())];
        stream.read_exact(&mut body)?;
        let local = target.strip_prefix("http://").and_then(|rest| Some(&rest[rest.find('/')?..])).unwrap_or(&target);
        Ok(Self { path: local.split('?').next().unwrap().into(), method, target, headers, body })
    }
}
