//! One file, through redirects and dropped connections, before its deadline.

use aromba_catalog::digest::Hasher;
use aromba_catalog::limits::{self, Limit};
use aromba_catalog::trust::web::{Ending, Get, Piece, Transfer};
use aromba_catalog::trust::{html_page, too_slow};
use aromba_catalog::{Error, Result, text};
use reqwest::{Response, StatusCode, Url, header};
use tokio::time::{Instant, timeout_at};

use crate::Client;
use crate::failure::{Failure, field};

impl Transfer for Client {
    fn get(&mut self, get: &Get, receive: &mut dyn FnMut(Piece) -> Result<()>) -> Result<Ending> {
        let download = Download {
            http: &self.http,
            url: crate::parse(&get.url)?,
            shown: text::shown_address(&get.url),
            get,
            receive,
            started: Instant::now(),
            furthest: 0,
        };
        self.runtime.block_on(download.run())
    }
}

struct Download<'a> {
    http: &'a reqwest::Client,
    url: Url,
    shown: String,
    get: &'a Get,
    receive: &'a mut dyn FnMut(Piece) -> Result<()>,
    started: Instant,
    /// The furthest that any try got into the file. Sending the same bytes again buys a host no time.
    furthest: u64,
}

impl Download<'_> {
    async fn run(mut self) -> Result<Ending> {
        let mut failures = 0;
        loop {
            let before = self.furthest;
            let failure = match self.try_once().await {
                Ok(ending) => return Ok(ending),
                Err(failure) => failure,
            };
            if self.furthest > before {
                failures = 0;
            }
            failure.pause(failures, self.deadline().saturating_duration_since(Instant::now())).await?;
            failures += 1;
        }
    }

    async fn try_once(&mut self) -> Result<Ending, Failure> {
        let held = if self.get.resume { self.furthest } else { 0 };
        let mut response = self.follow_redirects(held).await?;
        let mut position = match response.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT if held > 0 => range_start(&response)
                .filter(|start| *start <= held)
                .ok_or_else(|| Failure::of_status(&self.shown, &response))?,
            // The connection dropped after the last byte.
            StatusCode::RANGE_NOT_SATISFIABLE if held > 0 => return Ok(Ending::Whole { etag: None, digest: None }),
            StatusCode::NOT_MODIFIED if self.get.etag.is_some() => return Ok(Ending::Unchanged),
            // Object stores say 403 where the bucket may not be listed.
            StatusCode::NOT_FOUND | StatusCode::FORBIDDEN => return Ok(Ending::Missing),
            _ => return Err(Failure::of_status(&self.shown, &response)),
        };
        let etag = field(&response, header::ETAG).map(String::from);
        let size = response.content_length().map(|length| position.saturating_add(length));
        self.check_size(size.unwrap_or(0), &response)?;
        if held == 0 {
            (self.receive)(Piece::Begin { size })?;
        }
        // The signature of a file that changes is named after its digest. The receiver has another hash to take.
        let mut hasher = (!self.get.resume).then(Hasher::default);
        while let Some(bytes) = self.in_time(response.chunk()).await? {
            // A host that ignores Range sends again what we hold.
            let new = &bytes[held.saturating_sub(position).min(bytes.len() as u64) as usize..];
            position += bytes.len() as u64;
            self.check_size(position, &response)?;
            if !new.is_empty() {
                (self.receive)(Piece::Bytes(new))?;
                hasher.iter_mut().for_each(|hasher| hasher.update(new));
            }
            self.furthest = self.furthest.max(position);
        }
        Ok(Ending::Whole { etag, digest: hasher.map(Hasher::finish) })
    }

    async fn follow_redirects(&self, held: u64) -> Result<Response, Failure> {
        let mut url = self.url.clone();
        for _ in 0..=limits::REDIRECTS {
            let mut request = self.http.get(url.clone());
            if held > 0 {
                request = request.header(header::RANGE, format!("bytes={held}-"));
            } else if let Some(etag) = self.get.etag.as_ref().and_then(|etag| header::HeaderValue::from_str(etag).ok())
            {
                request = request.header(header::IF_NONE_MATCH, etag);
            }
            let response = self.in_time(request.send()).await?;
            match field(&response, header::LOCATION) {
                Some(location) if response.status().is_redirection() => url = self.redirected(&url, location)?,
                _ => return Ok(response),
            }
        }
        let message = format!("{} redirects more often than the limit, {}", self.shown, limits::REDIRECTS);
        Err(Error::new("too-many-redirects", message, "check the address").into())
    }

    fn redirected(&self, from: &Url, location: &str) -> Result<Url> {
        let is_safe = |to: &Url| to.scheme() == "https" || (to.scheme() == "http" && from.scheme() == "http");
        let mut to = from.join(location).ok().filter(is_safe).ok_or_else(|| {
            let message = format!("{} redirects to {}, which is not https", self.shown, text::shown_address(location));
            Error::new("insecure-redirect", message, "tell the host's maintainer")
        })?;
        // The password goes to the host that it was given for, and to no other.
        if to.origin() == self.url.origin() {
            let _ = to.set_username(self.url.username()).and(to.set_password(self.url.password()));
        }
        Ok(to)
    }

    fn check_size(&self, size: u64, response: &Response) -> Result<()> {
        Limit { what: "this download", bytes: self.get.most }.check(size).map_err(|error| {
            let is_page = field(response, header::CONTENT_TYPE).is_some_and(|kind| kind.starts_with("text/html"));
            if is_page { html_page(&self.shown) } else { error.about(&self.shown) }
        })
    }

    fn deadline(&self) -> Instant {
        self.started + limits::transfer_time(self.furthest)
    }

    async fn in_time<T>(&self, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Failure> {
        let result = timeout_at(self.deadline(), step).await.map_err(|_| too_slow(&self.shown))?;
        result.map_err(|error| Failure::of_connection(&self.shown, error))
    }
}

/// From `Content-Range: bytes 100-199/200`.
fn range_start(response: &Response) -> Option<u64> {
    field(response, header::CONTENT_RANGE)?.strip_prefix("bytes ")?.split_once('-')?.0.parse().ok()
}
