//! A web host on loopback that serves a folder, keeps what it was asked, and misbehaves on request.

mod answer;
mod authority;
mod request;

use std::io::{self, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;

pub use answer::{Answer, Pace};
pub use authority::Authority;
pub use request::Request;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

const ANY_PORT: &str = "127.0.0.1:0";

type Script = Box<dyn FnMut(&Request, Answer) -> Answer + Send>;

/// It listens until it is dropped. It also plays a proxy that answers in every host's stead: after a CONNECT it speaks
/// TLS with its own certificate, as a company's does.
pub struct WebHost {
    listener: TcpListener,
    site: Arc<Site>,
}

struct Site {
    folder: PathBuf,
    tls: Option<Arc<ServerConfig>>,
    begins_with_tls: bool,
    script: Mutex<Script>,
    requests: Mutex<Vec<Request>>,
}

impl WebHost {
    /// Serves files with ETags and ranges, and answers every POST with 200.
    pub fn serve(folder: impl Into<PathBuf>) -> Self {
        Self::start(ANY_PORT, folder.into(), None, false)
    }

    pub fn serve_tls(folder: impl Into<PathBuf>, authority: &Authority) -> Self {
        Self::serve_tls_at(ANY_PORT, folder, authority)
    }

    /// For a stand-in that needs a fixed port, in a container's network.
    pub fn serve_tls_at(address: &str, folder: impl Into<PathBuf>, authority: &Authority) -> Self {
        Self::start(address, folder.into(), Some(authority), true)
    }

    pub fn intercepting_proxy(folder: impl Into<PathBuf>, authority: &Authority) -> Self {
        Self::start(ANY_PORT, folder.into(), Some(authority), false)
    }

    fn start(address: &str, folder: PathBuf, authority: Option<&Authority>, begins_with_tls: bool) -> Self {
        let (tls, script) = (authority.map(Authority::server), Mutex::<Script>::new(Box::new(|_, usual| usual)));
        let site = Arc::new(Site { folder, tls, begins_with_tls, script, requests: Mutex::default() });
        let host = Self { listener: TcpListener::bind(address).unwrap(), site: site.clone() };
        let listener = host.listener.try_clone().unwrap();
        thread::spawn(move || {
            for stream in listener.incoming().map_while(Result::ok) {
                let site = site.clone();
                thread::spawn(move || site.connection(stream));
            }
        });
        host
    }

    pub fn port(&self) -> u16 {
        self.listener.local_addr().unwrap().port()
    }

    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port())
    }

    /// With no slash at its end.
    pub fn url(&self) -> String {
        format!("http{}://{}", if self.site.begins_with_tls { "s" } else { "" }, self.address())
    }

    /// From now on `script` gets each request and the usual answer, and gives the answer to send.
    pub fn script(&self, script: impl FnMut(&Request, Answer) -> Answer + Send + 'static) {
        *self.site.script.lock().unwrap() = Box::new(script);
    }

    /// As [`Self::script`], for the paths that hold this text. The script also gets how many came before.
    pub fn on(&self, part: &'static str, mut script: impl FnMut(usize, Answer) -> Answer + Send + 'static) {
        let mut count = 0..;
        self.script(move |request, usual| match request.path.contains(part) {
            true => script(count.next().unwrap(), usual),
            false => usual,
        });
    }

    pub fn behave(&self) {
        self.script(|_, usual| usual);
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.site.requests.lock().unwrap())
    }
}

impl Drop for WebHost {
    fn drop(&mut self) {
        let _ = rustix::net::shutdown(&self.listener, rustix::net::Shutdown::Both);
    }
}

impl Site {
    fn connection(&self, stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        if self.begins_with_tls || self.converse(&stream)? {
            let session = ServerConnection::new(self.tls.clone().expect("a CONNECT needs an authority")).unwrap();
            self.converse(StreamOwned::new(session, stream))?;
        }
        Ok(())
    }

    /// Gives true when a CONNECT was granted.
    fn converse(&self, stream: impl Read + Write) -> io::Result<bool> {
        let mut stream = BufReader::new(stream);
        loop {
            let request = Request::read(&mut stream)?;
            self.requests.lock().unwrap().push(request.clone());
            let answer = self.script.lock().unwrap()(&request, Answer::usual(&self.folder, &request));
            let stays_open = answer.send(stream.get_mut())?;
            if request.method == "CONNECT" || !stays_open {
                return Ok(stays_open && answer.status == 200);
            }
        }
    }
}
