//! MCP servers as extensions. A server `git` with a tool `status` gives the tool `git.status`.

mod config;
mod connection;
mod content;
mod declarations;
mod expansion;
mod host;
mod stdio;

pub(super) use self::config::{configuration_at, in_settings};
pub(super) use self::host::{candidate, candidates};
