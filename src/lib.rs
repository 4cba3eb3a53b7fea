//! vis, the coding agent for scripts and CI. `docs/architecture.md` maps the modules.

pub mod file;
pub mod protocol;
pub mod provider;
pub mod sandbox;
pub mod settings;
pub mod tool;
pub mod workspace;
