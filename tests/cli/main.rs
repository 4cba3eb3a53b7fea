//! Tests that drive the `vis` binary as a user would.

mod faults;
mod files_changed;
mod instructions;
mod llama_server;
mod providers;
#[cfg(feature = "local")]
mod local_model;
mod support;
mod tools_bash;
mod tools_driver;
mod tools_edit;
mod tools_read;
mod tools_search;
mod wire_history;
mod wire_network;
mod wire_streams;
mod wire_strictness;
