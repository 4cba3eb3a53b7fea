//! What extensions, and the model's own code, may ask of the turn or the command that they serve.

mod attachments;
mod lent_model;
mod sessions;
mod turn_services;

pub(super) use sessions::ServedSession;
pub use sessions::error_block;
pub(super) use turn_services::{ToolsInUse, TurnServices};
