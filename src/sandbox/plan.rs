//! What the supervisor is told to enforce, and what comes of that.

use std::ffi::OsString;
use std::io;
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Cache, Hosts, Policy};

#[derive(Serialize, Deserialize)]
pub struct SandboxPlan {
    pub policy: Arc<Policy>,
    pub network: Network,
    pub caches: Vec<Cache>,
    /// The supervisor's own folder. Commands can write only to its [`SandboxPlan::copies`].
    pub folder: OsString,
    /// The version of Landlock, on Linux.
    pub abi: i32,
    /// Where the view of a draft has mounts. Empty unless the supervisor has joined one.
    pub view_mounts: Vec<OsString>,
}

#[derive(Serialize, Deserialize)]
pub enum Network {
    /// The machine's own network.
    Open,
    /// The turn's own servers, the proxy, and the loopback addresses among these hosts.
    Private(Hosts),
}

impl SandboxPlan {
    pub fn folder(&self) -> &Path {
        self.folder.as_ref()
    }

    /// Holds the caches that toolchains are pointed at.
    pub fn copies(&self) -> PathBuf {
        self.folder().join("caches")
    }

    pub fn is_private(&self) -> bool {
        matches!(self.network, Network::Private(_))
    }
}

/// What vis needs of a sandbox that has been set up.
#[derive(Default)]
pub struct EnteredSandbox {
    /// In words, for `vis doctor`.
    pub mechanism: String,
    /// The variables and Java properties that point toolchains at writable folders.
    pub settings: Vec<(String, OsString)>,
    /// The `/tmp` that commands see, if it is not the machine's.
    pub private_tmp: Option<OwnedFd>,
    /// Listeners on the private loopback. vis relays each to the listed port at the same address on the machine.
    pub relays: Vec<TcpListener>,
}

#[derive(Serialize, Deserialize)]
pub enum SetupFailure {
    /// The process is in namespaces that are of no use, and cannot leave them. A new one may do without.
    Namespaces,
    Other(String),
}

impl From<io::Error> for SetupFailure {
    fn from(cause: io::Error) -> Self {
        Self::Other(cause.to_string())
    }
}
