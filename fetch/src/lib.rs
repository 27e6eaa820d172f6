//! Downloads with size caps, deadlines and retries, for the publisher and for `aromba-worker`.

mod failure;
mod get;
mod post;
mod tls;

use aromba_catalog::limits::{self, Limit};
use aromba_catalog::trust::web::{self, Sink, WebSource};
use aromba_catalog::{Error, Result, text};
use reqwest::Url;
use tokio::runtime::Runtime;

/// A [`aromba_catalog::trust::Source`] for the catalog at an address.
pub type UrlSource = WebSource<Client>;

/// Follows the proxy variables, and trusts the system's CAs. It works on the caller's thread.
pub struct Client {
    http: reqwest::Client,
    runtime: Runtime,
}

impl Client {
    /// `extra_cas` is the text of a PEM file, whose certificates are trusted besides the system's.
    pub fn new(extra_cas: Option<&[u8]>) -> Result<Self> {
        let failed = |cause: &dyn std::error::Error| {
            let message = format!("cannot set up for the network: {}", failure::root_cause(cause));
            Error::new("network-setup", message, "mend the cause, and run it again")
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|e| failed(&e))?;
        let http = reqwest::Client::builder()
            .tls_backend_preconfigured(tls::config(extra_cas)?)
            .user_agent(concat!("aromba/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .read_timeout(limits::TRANSFER_SILENCE)
            .build()
            .map_err(|error| failed(&error))?;
        Ok(Self { http, runtime })
    }

    pub fn into_source(self, base_url: &str) -> UrlSource {
        WebSource { base_url: base_url.into(), transfer: self }
    }

    /// Streams a file to `sink`, and gives its size.
    pub fn download(&mut self, url: &str, limit: Limit, sink: Sink) -> Result<u64> {
        web::download(self, url, limit, sink)
    }
}

fn parse(url: &str) -> Result<Url> {
    Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        let message = format!("{} is not an http or https address", text::shown_address(url));
        Error::new("bad-address", message, "check it; a `/`, `?` or `#` in a password must be percent-encoded")
    })
}
