//! [`Vis`], and what it holds for all the turns and commands of a process.

mod background;
mod client_tools;
mod runtime;
mod settings;
mod views;
mod vis;

pub use client_tools::{ClientExtension, ClientMessage, OfferedTools};
pub use runtime::{STACK_BYTES, allow_descriptors, block_on, reusing_connections};
pub use settings::SettingsOwners;
pub use views::{OpenView, Reporter, Views};
pub use vis::Vis;
