//! pi's TypeScript extensions. All of a turn's run in one Node process, whose code is in `host/`.

mod callbacks;
mod extension_set;
mod host;
mod members;
mod messages;
mod model_request;
mod model_server;
mod package;
mod process;
mod provider;
mod step_hook;
mod toolchain;

pub(super) use self::extension_set::PiExtensionSet;
pub(super) use self::host::candidate;
#[cfg(feature = "fuzzing")]
pub use self::messages::{amended, read_history};
pub(super) use self::package::{is_extension, user_extensions};
pub(super) use self::toolchain::fetch_package;
