//! Notifications.

use aromba_catalog::trust::too_slow;
use aromba_catalog::{Error, Result, limits};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::Client;
use crate::failure::Failure;

impl Client {
    /// Posts once. Retrying is the caller's, as a post whose answer was lost may well have arrived.
    /// A redirect is an error: following it would turn the post into a GET that delivers nothing.
    pub fn post(&self, url: &str, headers: &[(String, String)], body: Vec<u8>) -> Result<()> {
        let url = crate::parse(url)?;
        // The path of a webhook or a topic is its secret.
        let shown = url.origin().ascii_serialization();
        let request = self.http.post(url).headers(header_map(headers)?).body(body);
        let sent = self.runtime.block_on(async { tokio::time::timeout(limits::TRANSFER_GRACE, request.send()).await });
        let (Failure::Final(error) | Failure::Passing(error, _)) = match sent.map_err(|_| too_slow(&shown))? {
            Ok(response) if response.status().is_success() => return Ok(()),
            Ok(response) => Failure::of_status(&shown, &response),
            Err(error) => Failure::of_connection(&shown, error),
        };
        Err(error)
    }
}

fn header_map(headers: &[(String, String)]) -> Result<HeaderMap> {
    let parse = |(name, value): &(String, String)| {
        let header = HeaderName::from_bytes(name.as_bytes()).ok().zip(HeaderValue::from_bytes(value.as_bytes()).ok());
        let message = format!("the header `{name}` holds a character that HTTP does not allow");
        header.ok_or_else(|| Error::new("bad-header", message, "take line breaks and control characters out of it"))
    };
    headers.iter().map(parse).collect()
}
