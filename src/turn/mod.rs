//! Running a turn. `docs/architecture.md` follows one through these files.
//!
//! [`TurnInput`] and [`TurnOptions`] are resolved once into a `TurnConfig`. A `TurnEnv` is built from that, the turn is
//! stored, and its `Runner` hands the environment to the agent's loop.

mod active_tools;
mod attachments;
mod attempt_plan;
mod attempts;
mod briefing;
mod checks;
mod chosen_model;
mod command;
mod config;
mod draft;
mod env;
mod extensions;
mod final_check;
mod harness;
mod history;
mod idempotency;
mod input;
mod json_options;
mod model_opener;
mod network;
pub mod notebook;
mod options;
mod prefix;
mod providers;
mod queue;
mod recorder;
mod redacting_provider;
mod runner;
mod sandbox;
mod schema;
mod seen;
mod selection;
mod services;
mod settings;
mod setup;
mod standalone;
mod subagents;
mod submit;
mod tools;
mod watchdog;
mod workspace;

pub use chosen_model::{ChosenModel, chosen_model, endpoint_owner};
pub use config::{TurnConfig, time_limit};
pub use final_check::{CheckOutcome, FinalCheck};
pub use input::{ExtensionCaller, TurnInput, TurnOrigin};
pub use json_options::{field_name, field_text};
pub use options::{TurnOptions, choice, dollars, json_object};
pub use sandbox::probe as probe_sandbox;
pub use schema::read_schema;
pub use services::error_block;
pub use standalone::{SessionExtensions, call_tool, run_host_task};
pub use subagents::{AgentQuery, AgentsCall, Delegation};
pub use submit::{Submission, context_window, delegation, run, start, submit};
pub use watchdog::{OnTimeout, before_start, with_deadline};
