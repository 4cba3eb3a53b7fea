//! Tests that drive the `vis` binary as a user would.

mod attach;
mod attachments;
mod continuing;
mod export_pages;
mod faults;
mod files_changed;
mod generated;
mod idempotency;
mod input;
mod instructions;
mod llama_server;
#[cfg(feature = "local")]
mod local_model;
mod long_sessions;
mod output;
mod providers;
mod queue;
mod recovery;
mod search;
mod sessions_list;
mod sessions_manage;
mod sessions_read;
mod stopping;
mod support;
mod tools_bash;
mod tools_driver;
mod tools_edit;
mod tools_read;
mod tools_search;
mod turn;
mod wire_history;
mod wire_network;
mod wire_streams;
mod wire_strictness;
mod workspace;
