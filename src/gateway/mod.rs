//! One axum router, served over HTTP, over stdio and to extensions, and the MCP server. It speaks the protocol of the
//! Vis SDK, whose quirks stop here.

mod client_tools;
mod encoder;
mod events;
mod frames;
pub mod http;
pub mod mcp;
mod models;
mod notebook;
mod records;
mod reply;
mod request;
mod route;
mod routes;
mod sessions;
mod snapshot;
mod state;
mod turns;

pub use frames::{answer_extension, serve_lines};
pub use state::Gateway;
