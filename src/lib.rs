//! vis, the coding agent for scripts and CI. `docs/architecture.md` maps the modules.

pub mod protocol;
pub mod settings;
