//! The models that vis can ask: the table of them, and a client for each wire format.

mod alias;
mod auth;
mod body;
mod cloud;
mod credentials;
mod endpoint;
mod exchange;
mod fault;
pub(crate) mod http;
mod listed;
#[cfg(feature = "local")]
mod local;
mod lookup;
mod model_row;
mod options;
mod pricing;
mod remote;
mod retry;
mod sse;
mod table;
mod think;
mod throttle;
mod wire;

pub use self::alias::{is_alias, resolve_alias};
pub use self::auth::{KeyCommandOpener, Token, TokenSource, identity_tokens_in_files};
pub use self::credentials::{key_variables, secrets_in, shared_variables};
#[cfg(feature = "local")]
pub use self::local::{fetch as fetch_local_model, folder as local_model_folder};
pub use self::lookup::{check_tables, default_model, describe, model, models, open, usable_models};
pub use self::model_row::ModelRow;
pub use self::options::Options;
pub use self::table::built_in_value;
pub use self::wire::merge;
#[cfg(feature = "fuzzing")]
pub use self::{sse::Parser, wire::*};
