//! The files that a repository keeps for Claude Code, as vis's commands, agents and hooks. No host process is needed.

pub mod agents;
mod commands;
mod file_instructions;
mod hook_config;
mod hook_process;
mod hooks;
mod permissions;
mod project;
mod registration;
mod settings;
mod shell_access;
mod template;
mod tool_names;
mod turn_hook;

pub use hooks::Subagent;
pub use project::{ClaudeProject, ClaudeScope};
pub(super) use registration::extensions;
pub use turn_hook::TurnHook;
