//! The clouds that serve Claude and OpenAI's models: where a request goes, and which variables say so.

mod azure;
mod bedrock;
mod platform;
mod variables;
mod vertex;

pub use self::bedrock::signing_scope;
pub use self::platform::{Cloud, KEY_VARIABLES, SHARED_VARIABLES, maker_of};
