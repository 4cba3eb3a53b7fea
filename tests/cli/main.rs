//! Tests that drive the `vis` binary as a user would.

mod files_changed;
mod instructions;
mod support;
mod tools_bash;
mod tools_driver;
mod tools_edit;
mod tools_read;
mod tools_search;
