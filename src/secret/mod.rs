//! Finding secrets, by their place, their name and their shape, and taking them out of text.

mod assignment;
mod cipher;
mod committed;
mod controls;
mod embedded;
mod env_file;
mod git_config;
mod known;
mod mark;
mod name;
mod output_stream;
mod redactor;
mod shape;
mod stream;
#[cfg(test)]
mod tests;
mod utf16;
mod value;
mod variable;

pub use cipher::Cipher;
pub use committed::Commit;
pub use controls::{code_length, has_controls};
pub use env_file::{in_env_file, is_env_file};
pub use git_config::{in_git_credentials, in_git_entry};
pub use known::Secret;
pub use mark::{MARK, MarkGuard};
pub use output_stream::OutputStream;
pub use redactor::{Redactor, SearchDepth, SecretSource};
pub use stream::{LineRedactor, RedactingStream};
pub use variable::{in_environment, in_variable, is_secret_variable};
