//! Tests that drive the `vis` binary as a user would.

#[cfg(target_os = "linux")]
mod action;
mod agents;
mod atif;
mod attach;
mod attachments;
mod attempts;
mod batch;
mod briefing;
mod chat;
mod claude_files;
mod claude_peer;
mod cloud_sdks;
mod clouds;
mod command_output;
mod continuing;
mod control_sequences;
mod damaged_store;
mod diff;
mod doc_examples;
mod doctor;
mod drafts;
mod drafts_git;
#[cfg(target_os = "linux")]
mod drafts_projects;
mod drafts_sync;
#[cfg(target_os = "linux")]
mod drafts_view;
mod empty_folders;
mod eval;
mod eval_history;
mod eval_statistics;
mod export;
mod export_pages;
mod ext_calls;
mod ext_catalog;
mod fault_injection;
mod faults;
mod federation;
mod files_changed;
mod flawed_replies;
#[cfg(target_os = "linux")]
mod full_disk;
mod gateway;
mod gateway_clients;
mod generated;
#[cfg(target_os = "linux")]
mod harbor;
mod hosts_options;
mod idempotency;
mod import;
mod import_fixtures;
mod import_formats;
mod import_peers;
mod input;
mod instructions;
mod journal;
mod journal_property;
mod junit;
mod key_command;
mod layers;
#[cfg(target_os = "linux")]
mod limits;
mod llama_server;
#[cfg(feature = "local")]
mod local_model;
mod log;
mod long_sessions;
#[cfg(target_os = "linux")]
mod machines;
mod mcp_oauth;
mod mcp_real;
mod mcp_sdk;
mod missing_turn;
mod notebook;
mod outages;
mod output;
mod pi_children;
mod pi_commands;
mod pi_events;
mod pi_examples;
mod pi_host;
mod pi_models;
mod pi_packages;
mod progress;
mod promises;
mod protect;
mod providers;
mod python_declarations;
mod python_loading;
mod python_operations;
mod python_views;
mod queue;
mod recipes;
mod recovery;
mod redaction;
mod refused_history;
mod repeated_reads;
mod review;
mod review_formats;
mod review_post;
mod round_trip;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(target_os = "linux")]
mod sandbox_files;
#[cfg(target_os = "linux")]
mod sandbox_git;
#[cfg(target_os = "linux")]
mod sandbox_hosts;
#[cfg(target_os = "linux")]
mod sandbox_levels;
#[cfg(target_os = "linux")]
mod sandbox_loopback;
#[cfg(target_os = "macos")]
mod sandbox_macos;
mod sandbox_proxy;
#[cfg(target_os = "linux")]
mod sandbox_supervisor;
#[cfg(target_os = "linux")]
mod sandbox_toolchains;
mod search;
mod secret_marks;
mod secret_places;
mod secrets;
mod sessions_list;
mod sessions_manage;
mod sessions_read;
mod settings;
mod stopping;
mod stuck;
mod summary;
#[cfg_attr(target_os = "macos", expect(dead_code, reason = "some of it serves only the tests for Linux"))]
mod support;
mod time_limits;
mod tools_bash;
#[cfg_attr(target_os = "macos", expect(dead_code, reason = "some of it serves only the tests for Linux"))]
mod tools_driver;
mod tools_edit;
mod tools_read;
mod tools_search;
mod trust;
mod trust_scripts;
mod turn;
mod typed_output;
mod undo;
mod verify;
mod verify_guard;
mod wire_history;
mod wire_network;
mod wire_streams;
mod wire_strictness;
mod workflow_commands;
mod workspace;
