//! The worker as the way out of a cage whose chore may reach named hosts only.

use std::os::fd::OwnedFd;
use std::time::Instant;

use aromba_catalog::network::Host;
use aromba_catalog::{Result, limits};

use super::process::Process;
use super::wire::{self, Frame, Notice};

/// Serves HTTP and CONNECT until it is finished or dropped.
pub struct HostProxy(Process);

impl HostProxy {
    /// `listener` is the listening socket on the cage's loopback.
    pub fn start(listener: impl Into<OwnedFd>, hosts: &[Host]) -> Result<Self> {
        let arguments = [wire::PROXY.to_owned()].into_iter().chain(hosts.iter().map(Host::to_string));
        Process::start(arguments, listener.into().into()).map(Self)
    }

    /// Ends the proxy, and gives each `host:port` that it refused. An error says why it could not serve.
    pub fn finish(mut self) -> Result<Vec<String>> {
        self.0.stop();
        let (mut refused, deadline) = (Vec::new(), Instant::now() + super::LAST_WORD);
        while refused.len() < limits::REFUSED_HOSTS {
            match self.0.receive(deadline) {
                Ok(Some(Frame::Notice(Notice::Refused(host)))) => refused.push(host),
                Ok(Some(Frame::Notice(Notice::End(Err(error))))) => return Err(error),
                _ => break,
            }
        }
        Ok(refused)
    }
}
