//! Why a try failed, in words, and whether another is worth making.

use std::time::Duration;

use aromba_catalog::{Error, limits};
use reqwest::{Response, StatusCode, header};

pub enum Failure {
    Final(Error),
    /// It may pass. The host may have said how long to wait.
    Passing(Error, Option<Duration>),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl Failure {
    /// `shown` is the address without its credentials. reqwest's own message has them, so only its cause is quoted.
    pub fn of_connection(shown: &str, error: reqwest::Error) -> Self {
        let error = error.without_url();
        let cause = root_cause(&error);
        if causes(&error).any(|cause| cause.is::<rustls::Error>()) {
            let hint = "check the clock; trust a private CA through the system's store, `SSL_CERT_FILE` or `config`";
            return Self::Final(Error::new("tls", format!("no secure connection to {shown}: {cause}"), hint));
        }
        let (code, fault) = match error.is_connect() {
            true => ("unreachable", "cannot reach"),
            false => ("connection-lost", "lost the connection to"),
        };
        let hint = "check the address, the network and the proxy variables, and try again";
        Self::Passing(Error::new(code, format!("{fault} {shown}: {cause}"), hint), None)
    }

    pub fn of_status(shown: &str, response: &Response) -> Self {
        let status = response.status();
        let error = |hint| Error::new("http-status", format!("{shown} answered {status}"), hint);
        match status {
            StatusCode::UNAUTHORIZED => Self::Final(error("check the user and password in the address")),
            StatusCode::PROXY_AUTHENTICATION_REQUIRED => Self::Final(error("check the proxy's user and password")),
            _ if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => {
                let seconds = field(response, header::RETRY_AFTER).and_then(|value| value.parse().ok());
                Self::Passing(error("the host is in trouble; try again later"), seconds.map(Duration::from_secs))
            }
            _ => Self::Final(error("check the address")),
        }
    }

    /// Waits before try number `failures + 1`, or gives the error if there is to be none within the time `left`.
    pub async fn pause(self, failures: usize, left: Duration) -> Result<(), Error> {
        let (error, asked) = match self {
            Self::Final(error) => return Err(error),
            Self::Passing(error, asked) => (error, asked.unwrap_or_default()),
        };
        let pause = limits::RETRY_PAUSES.get(failures).map(|pause| asked.max(*pause));
        tokio::time::sleep(pause.filter(|pause| *pause < left).ok_or(error)?).await;
        Ok(())
    }
}

pub fn field(response: &Response, name: header::HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// An `io::Error` leaves the error that it wraps out of the chain of sources.
fn causes<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> impl Iterator<Item = &'a (dyn std::error::Error + 'static)> {
    std::iter::successors(Some(error), |error| match error.downcast_ref::<std::io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}
