//! vis, the coding agent for scripts and CI. `docs/architecture.md` maps the modules.

pub mod agent;
pub mod cli;
pub mod engine;
pub mod file;
pub mod protocol;
pub mod provider;
pub mod render;
pub mod sandbox;
pub mod settings;
pub mod store;
pub mod tool;
pub mod transcript;
pub mod workspace;
