//! The host and port that a client of the proxy asks for.

use crate::sandbox::hosts::Host;

pub struct Target {
    pub host: Host,
    pub port: u16,
    /// The host as the client wrote it.
    pub spelling: String,
}

impl Target {
    pub fn parse(spelling: &str, port: u16) -> Option<Self> {
        Some(Self { host: Host::parse(spelling).filter(|_| port != 0)?, port, spelling: spelling.to_owned() })
    }

    pub fn authority(&self) -> String {
        self.host.with_port(Some(self.port))
    }
}
