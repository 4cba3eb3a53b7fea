//! Systems on which vis cannot confine commands, so that none starts below `--allow all`.

use std::io;
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::time::SystemTime;

use super::plan::{Entered, Plan, Refusal, no_sandbox};
use crate::protocol::Result;

pub fn availability() -> Result<i32> {
    Err(no_sandbox("vis confines commands only on Linux"))
}

pub enum Enforcer {}

impl Enforcer {
    pub fn enter(_: Plan, _may_unshare: bool) -> Result<(Self, Entered), Refusal> {
        Err(io::Error::from(io::ErrorKind::Unsupported).into())
    }

    pub fn admit(&self, _: &TcpListener) -> io::Result<()> {
        match *self {}
    }

    pub fn confine(&self) -> io::Result<Option<OwnedFd>> {
        match *self {}
    }

    pub fn serve(&self, _: OwnedFd) -> io::Result<()> {
        match *self {}
    }
}

pub fn listening_ports() -> Vec<u16> {
    Vec::new()
}

pub fn servers_below(_: u32) -> Vec<SystemTime> {
    Vec::new()
}
