//! MCP servers as extensions. A server `git` with a tool `status` gives the tool `git.status`.

mod client;
mod config;
mod connection;
mod content;
mod declarations;
mod elicitation;
mod expansion;
mod handshake;
mod host;
mod http;
mod oauth;
mod stdio;

pub(super) use self::config::{configuration_at, in_settings};
pub(super) use self::host::{account, candidate, candidates};
pub use self::oauth::{Account, Logout, PendingLogin};
